; Its result is made of three invented values. The desktop's tests and the page's expect the same one.
define i32 @f(i32 %x, ptr %p) {
entry:
  %read = load i32, ptr %p
  %told = call i32 @ask(i32 %x)
  %sum = xor i32 %read, %told
  ret i32 %sum
}
declare i32 @ask(i32)
