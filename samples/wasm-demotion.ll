; PHIs on a catchswitch and on a cleanuppad. WebAssembly needs only the first one demoted.
target triple = "wasm32-unknown-unknown"

declare i32 @__gxx_wasm_personality_v0(...)
declare void @open()
declare void @read()
declare void @report(i32) nounwind
declare void @close(i32) nounwind

define void @wasm_demotion() personality ptr @__gxx_wasm_personality_v0 {
entry:
  invoke void @open() to label %opened unwind label %dispatch

opened:
  invoke void @read() to label %header unwind label %dispatch

header:
  invoke void @read() to label %body unwind label %cleanup

body:
  invoke void @read() to label %done unwind label %cleanup

dispatch:
  %stage = phi i32 [ 0, %entry ], [ 1, %opened ]
  %switch = catchswitch within none [label %handler] unwind to caller

handler:
  %catch = catchpad within %switch [ptr null]
  call void @report(i32 %stage) [ "funclet"(token %catch) ]
  catchret from %catch to label %done

cleanup:
  %parts = phi i32 [ 1, %header ], [ 2, %body ]
  %pad = cleanuppad within none []
  call void @close(i32 %parts) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller

done:
  ret void
}
