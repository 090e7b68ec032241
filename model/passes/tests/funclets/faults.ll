; Valid functions on which opt-22 crashes, or clones into IR that its own verifier rejects.

@sink = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare void @work()

define void @handler_cloned_before_its_parent(i1 %c) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %outer.switch
inner:
  %ip = catchpad within %is [ptr null, i32 64, ptr null]
  br i1 %c, label %join, label %leave
leave:
  catchret from %ip to label %join
outer.switch:
  %os = catchswitch within none [label %outer] unwind to caller
outer:
  %op = catchpad within %os [ptr null, i32 64, ptr null]
  invoke void @work() [ "funclet"(token %op) ] to label %join unwind label %inner.switch
inner.switch:
  %is = catchswitch within %op [label %inner] unwind to caller
join:
  %way = phi i32 [ 1, %inner ], [ 2, %leave ], [ 3, %outer ]
  store volatile i32 %way, ptr @sink
  unreachable
done:
  ret void
}

define void @cleanup_leads_back_to_its_invoke() personality ptr @__CxxFrameHandler3 {
entry:
  br label %try
cleanup:
  %pad = cleanuppad within none []
  store volatile i32 %seen, ptr @sink
  br label %try
other:
  %other.pad = cleanuppad within none []
  br label %try
try:
  %seen = load volatile i32, ptr @sink
  invoke void @work() to label %again unwind label %cleanup
again:
  invoke void @work() to label %stop unwind label %other
stop:
  unreachable
}

define i32 @split_of_the_only_edge() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %stage = phi i32 [ 1, %entry ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %caught
caught:
  %result = phi i32 [ %stage, %handler ]
  ret i32 %result
done:
  ret i32 0
}
