; Sends a packet up to three times. LLVM 22's structurizecfg, run alone, loses the retry.
declare i1 @send(i32)
declare i1 @link_is_down()

define i32 @deliver(i1 %is_queued) {
entry:
  br i1 %is_queued, label %attempt, label %report

attempt:
  %tries = phi i32 [ 1, %entry ], [ %next, %retry ]
  %sent = call i1 @send(i32 %tries)
  br i1 %sent, label %confirm, label %retry

retry:
  %next = add i32 %tries, 1
  %may_retry = icmp ult i32 %tries, 3
  br i1 %may_retry, label %attempt, label %report

confirm:
  %is_down = call i1 @link_is_down()
  br i1 %is_down, label %report, label %done

report:
  %error = phi i32 [ -1, %entry ], [ -2, %retry ], [ -3, %confirm ]
  br label %done

done:
  %status = phi i32 [ %error, %report ], [ 0, %confirm ]
  ret i32 %status
}
