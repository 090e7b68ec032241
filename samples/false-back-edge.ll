; With --replay backedge, the node order of 2017 puts %send before %wait, and takes that forward edge for a back edge.
declare i1 @has_packet()
declare i1 @line_is_free()
declare i1 @is_cancelled()
declare i1 @is_finished()
declare void @transmit()
declare void @roll_back()

define void @pump() {
entry:
  br label %poll

poll:
  %ready = call i1 @has_packet()
  br i1 %ready, label %wait, label %idle

wait:
  %free = call i1 @line_is_free()
  br i1 %free, label %send, label %wait

send:
  call void @transmit()
  br label %again

idle:
  %cancelled = call i1 @is_cancelled()
  br i1 %cancelled, label %abort, label %again

abort:
  call void @roll_back()
  br label %done

again:
  %finished = call i1 @is_finished()
  br i1 %finished, label %done, label %poll

done:
  ret void
}
