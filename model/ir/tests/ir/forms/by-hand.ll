; Layouts that no printer makes.
define i32
@spread(i32 %a,
        i32 %b)
  nounwind
{
  top: %s = add i32
     %a, %b br label %end
  end:
  %r = phi i32 [ %s,
                 %top ]
	%pair = insertvalue {
	  i32, i32
	} undef, i32 %r, 0
  ret i32 %r }
  define void @tight(i1%c){br i1%c,label%a,label%a a:ret void}
define i32 @ordered(i32 %x) {
  %a = add i32 %x, 1
  %b = add i32 %x, %a
  ret i32 %b
  uselistorder i32 %x, { 1, 0 }
}
