; What LLVM 22's structurizecfg, run alone, makes of miscompile-before.ll: the loop never repeats.
declare i1 @send(i32)

declare i1 @link_is_down()

define i32 @deliver(i1 %is_queued) {
entry:
  %is_queued.inv = xor i1 %is_queued, true
  br label %Flow

Flow:
  %0 = phi i32 [ %4, %Flow1 ], [ -1, %entry ]
  %1 = phi i32 [ %5, %Flow1 ], [ 1, %entry ]
  %2 = phi i1 [ %6, %Flow1 ], [ %is_queued.inv, %entry ]
  %3 = phi i1 [ false, %Flow1 ], [ %is_queued, %entry ]
  br i1 %3, label %attempt, label %Flow1

attempt:
  %sent = call i1 @send(i32 %1)
  %sent.inv = xor i1 %sent, true
  br i1 %sent.inv, label %retry, label %Flow2

Flow1:
  %4 = phi i32 [ %8, %Flow2 ], [ %0, %Flow ]
  %5 = phi i32 [ %9, %Flow2 ], [ %1, %Flow ]
  %6 = phi i1 [ %10, %Flow2 ], [ %2, %Flow ]
  %7 = phi i1 [ %11, %Flow2 ], [ false, %Flow ]
  br i1 true, label %Flow3, label %Flow

retry:
  %next = add i32 %1, 1
  %may_retry = icmp uge i32 %1, 3
  br label %Flow2

Flow2:
  %8 = phi i32 [ -2, %retry ], [ %0, %attempt ]
  %9 = phi i32 [ %next, %retry ], [ poison, %attempt ]
  %10 = phi i1 [ %may_retry, %retry ], [ %2, %attempt ]
  %11 = phi i1 [ false, %retry ], [ true, %attempt ]
  br label %Flow1

Flow3:
  br i1 %7, label %confirm, label %Flow4

confirm:
  %is_down = call i1 @link_is_down()
  br label %Flow4

Flow4:
  %12 = phi i32 [ -3, %confirm ], [ %4, %Flow3 ]
  %13 = phi i1 [ %is_down, %confirm ], [ %6, %Flow3 ]
  br i1 %13, label %report, label %done

report:
  br label %done

done:
  %status = phi i32 [ 0, %Flow4 ], [ %12, %report ]
  ret i32 %status
}
