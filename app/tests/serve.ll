; `serve`, a request loop with nested handlers, as clang 22 compiles it at -O0 for MSVC, with line tables.
source_filename = "server.cpp"
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc19.33.0"

%rtti.TypeDescriptor13 = type { ptr, ptr, [14 x i8] }
%rtti.TypeDescriptor16 = type { ptr, ptr, [17 x i8] }
%struct.Mutex = type { i8 }
%rtti.TypeDescriptor19 = type { ptr, ptr, [20 x i8] }
%eh.ThrowInfo = type { i32, i32, i32, i32 }
%struct.String = type { ptr, i64, i64 }
%struct.Conn = type { i8 }
%struct.Req = type { i32, %struct.String, %struct.String }
%struct.Lock = type { ptr }
%struct.Txn = type { i8 }
%struct.ParseError = type { %"struct.std::exception", i32 }
%"struct.std::exception" = type { ptr }
%struct.IoError = type { %"struct.std::exception", i32 }

@"??_C@_08HJJIPJEL@serving?5?$AA@" = external dso_local unnamed_addr constant [9 x i8], align 1
@"??_R0?AUTimeout@@@8" = external global %rtti.TypeDescriptor13
@"??_R0?AUIoError@@@8" = external global %rtti.TypeDescriptor13
@"??_R0?AUParseError@@@8" = external global %rtti.TypeDescriptor16
@"?mu@@3UMutex@@A" = external dso_local global %struct.Mutex, align 1
@"??_C@_04KDPINKJH@200?5?$AA@" = external dso_local unnamed_addr constant [5 x i8], align 1
@"??_R0?AUbad_alloc@std@@@8" = external global %rtti.TypeDescriptor19
@"??_C@_0N@BKDEABDH@oom?5storing?5?$AA@" = external dso_local unnamed_addr constant [13 x i8], align 1
@"??_C@_04KCDKLAKA@201?5?$AA@" = external dso_local unnamed_addr constant [5 x i8], align 1
@"_TI2?AUParseError@@" = external unnamed_addr constant %eh.ThrowInfo, section ".xdata"
@"??_C@_09PCFJGILM@400?5line?5?$AA@" = external dso_local unnamed_addr constant [10 x i8], align 1
@"??_C@_07JFJJEKJD@?5?$CIlost?$CJ?$AA@" = external dso_local unnamed_addr constant [8 x i8], align 1
@"??_C@_0N@OPKCLAPE@fatal?5after?5?$AA@" = external dso_local unnamed_addr constant [13 x i8], align 1
@"??_C@_03EOJKDANF@io?5?$AA@" = external dso_local unnamed_addr constant [4 x i8], align 1
@"??_C@_08EILKCFMI@timeout?5?$AA@" = external dso_local unnamed_addr constant [9 x i8], align 1

; Function Attrs: mustprogress noinline optnone uwtable
define dso_local noundef i32 @"?serve@@YAHPEBDH@Z"(ptr noundef %0, i32 noundef %1) #0 personality ptr @__CxxFrameHandler3 !dbg !8 {
  %3 = alloca i32, align 4
  %4 = alloca i32, align 4
  %5 = alloca ptr, align 8
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  %8 = alloca %struct.String, align 8
  %9 = alloca %struct.String, align 8
  %10 = alloca %struct.String, align 8
  %11 = alloca i32, align 4
  %12 = alloca %struct.Conn, align 1
  %13 = alloca %struct.String, align 8
  %14 = alloca %struct.String, align 8
  %15 = alloca i32, align 4
  %16 = alloca %struct.Req, align 8
  %17 = alloca %struct.Lock, align 8
  %18 = alloca %struct.String, align 8
  %19 = alloca %struct.String, align 8
  %20 = alloca %struct.String, align 8
  %21 = alloca %struct.Lock, align 8
  %22 = alloca %struct.Txn, align 1
  %23 = alloca %struct.String, align 8
  %24 = alloca %struct.String, align 8
  %25 = alloca %struct.String, align 8
  %26 = alloca %struct.String, align 8
  %27 = alloca %struct.ParseError, align 8
  %28 = alloca ptr, align 8
  %29 = alloca %struct.String, align 8
  %30 = alloca %struct.String, align 8
  %31 = alloca %struct.String, align 8
  %32 = alloca %struct.String, align 8
  %33 = alloca %struct.String, align 8
  %34 = alloca %struct.String, align 8
  %35 = alloca %struct.String, align 8
  %36 = alloca %struct.String, align 8
  %37 = alloca ptr, align 8
  %38 = alloca %struct.String, align 8
  %39 = alloca %struct.String, align 8
  %40 = alloca %struct.String, align 8
  %41 = alloca %struct.String, align 8
  %42 = alloca %struct.String, align 8
  %43 = alloca ptr, align 8
  %44 = alloca %struct.String, align 8
  %45 = alloca %struct.String, align 8
  %46 = alloca %struct.String, align 8
  store i32 %1, ptr %4, align 4
  store ptr %0, ptr %5, align 8
  store i32 0, ptr %6, align 4, !dbg !15
  store i32 0, ptr %7, align 4, !dbg !15
  %47 = load ptr, ptr %5, align 8, !dbg !16
  %48 = call noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %9, ptr noundef %47), !dbg !16
  %49 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %10, ptr noundef @"??_C@_08HJJIPJEL@serving?5?$AA@")
          to label %50 unwind label %73, !dbg !16

50:                                               ; preds = %2
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %8, ptr noundef nonnull align 8 dereferenceable(24) %10, ptr noundef nonnull align 8 dereferenceable(24) %9)
          to label %51 unwind label %71, !dbg !16

51:                                               ; preds = %50
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %10) #4, !dbg !16
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %9) #4, !dbg !16
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %8)
          to label %52 unwind label %290, !dbg !17

52:                                               ; preds = %51
  store i32 0, ptr %11, align 4, !dbg !18
  br label %53, !dbg !18

53:                                               ; preds = %225, %52
  %54 = load i32, ptr %11, align 4, !dbg !18
  %55 = load i32, ptr %4, align 4, !dbg !18
  %56 = icmp slt i32 %54, %55, !dbg !18
  br i1 %56, label %57, label %286, !dbg !18

57:                                               ; preds = %53
  %58 = load ptr, ptr %5, align 8, !dbg !19
  %59 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %13, ptr noundef %58)
          to label %60 unwind label %211, !dbg !19

60:                                               ; preds = %57
  %61 = invoke noundef ptr @"??0Conn@@QEAA@AEBUString@@@Z"(ptr noundef nonnull align 1 dereferenceable(1) %12, ptr noundef nonnull align 8 dereferenceable(24) %13)
          to label %62 unwind label %75, !dbg !19

62:                                               ; preds = %60
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %13) #4, !dbg !19
  br label %63, !dbg !20

63:                                               ; preds = %201, %199, %62
  %64 = invoke noundef zeroext i1 @"?more@Conn@@QEAA_NXZ"(ptr noundef nonnull align 1 dereferenceable(1) %12)
          to label %65 unwind label %209, !dbg !20

65:                                               ; preds = %63
  br i1 %64, label %66, label %206, !dbg !20

66:                                               ; preds = %65
  invoke void @"?read@Conn@@QEAA?AUString@@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %12, ptr dead_on_unwind writable sret(%struct.String) align 8 %14)
          to label %67 unwind label %209, !dbg !21

67:                                               ; preds = %66
  %68 = invoke noundef zeroext i1 @"?empty@String@@QEBA_NXZ"(ptr noundef nonnull align 8 dereferenceable(24) %14)
          to label %69 unwind label %204, !dbg !22

69:                                               ; preds = %67
  br i1 %68, label %70, label %77, !dbg !22

70:                                               ; preds = %69
  store i32 5, ptr %15, align 4
  br label %199, !dbg !22, !llvm.loop !23

71:                                               ; preds = %50
  %72 = cleanuppad within none [], !dbg !16
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %10) #4 [ "funclet"(token %72) ], !dbg !16
  cleanupret from %72 unwind label %73, !dbg !16

73:                                               ; preds = %71, %2
  %74 = cleanuppad within none [], !dbg !16
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %9) #4 [ "funclet"(token %74) ], !dbg !16
  cleanupret from %74 unwind to caller, !dbg !16

75:                                               ; preds = %60
  %76 = cleanuppad within none [], !dbg !19
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %13) #4 [ "funclet"(token %76) ], !dbg !19
  cleanupret from %76 unwind label %211, !dbg !19

77:                                               ; preds = %69
  invoke void @"?parse@@YA?AUReq@@AEBUString@@@Z"(ptr dead_on_unwind writable sret(%struct.Req) align 8 %16, ptr noundef nonnull align 8 dereferenceable(24) %14)
          to label %78 unwind label %148, !dbg !26

78:                                               ; preds = %77
  %79 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 0, !dbg !27
  %80 = load i32, ptr %79, align 8, !dbg !27
  switch i32 %80, label %136 [
    i32 0, label %81
    i32 1, label %98
    i32 2, label %134
  ], !dbg !27

81:                                               ; preds = %78
  %82 = invoke noundef ptr @"??0Lock@@QEAA@AEAUMutex@@@Z"(ptr noundef nonnull align 8 dereferenceable(8) %17, ptr noundef nonnull align 1 dereferenceable(1) @"?mu@@3UMutex@@A")
          to label %83 unwind label %146, !dbg !28

83:                                               ; preds = %81
  %84 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 1, !dbg !29
  invoke void @"?lookup@@YA?AUString@@AEBU1@@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %19, ptr noundef nonnull align 8 dereferenceable(24) %84)
          to label %85 unwind label %96, !dbg !29

85:                                               ; preds = %83
  %86 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %20, ptr noundef @"??_C@_04KDPINKJH@200?5?$AA@")
          to label %87 unwind label %94, !dbg !29

87:                                               ; preds = %85
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %18, ptr noundef nonnull align 8 dereferenceable(24) %20, ptr noundef nonnull align 8 dereferenceable(24) %19)
          to label %88 unwind label %92, !dbg !29

88:                                               ; preds = %87
  invoke void @"?write@Conn@@QEAAXAEBUString@@@Z"(ptr noundef nonnull align 1 dereferenceable(1) %12, ptr noundef nonnull align 8 dereferenceable(24) %18)
          to label %89 unwind label %90, !dbg !29

89:                                               ; preds = %88
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %18) #4, !dbg !29
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %20) #4, !dbg !29
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %19) #4, !dbg !29
  store i32 7, ptr %15, align 4
  call void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %17) #4, !dbg !30
  br label %140

90:                                               ; preds = %88
  %91 = cleanuppad within none [], !dbg !29
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %18) #4 [ "funclet"(token %91) ], !dbg !29
  cleanupret from %91 unwind label %92, !dbg !29

92:                                               ; preds = %90, %87
  %93 = cleanuppad within none [], !dbg !29
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %20) #4 [ "funclet"(token %93) ], !dbg !29
  cleanupret from %93 unwind label %94, !dbg !29

94:                                               ; preds = %92, %85
  %95 = cleanuppad within none [], !dbg !29
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %19) #4 [ "funclet"(token %95) ], !dbg !29
  cleanupret from %95 unwind label %96, !dbg !29

96:                                               ; preds = %94, %83
  %97 = cleanuppad within none [], !dbg !30
  call void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %17) #4 [ "funclet"(token %97) ], !dbg !30
  cleanupret from %97 unwind label %146, !dbg !30

98:                                               ; preds = %78
  %99 = invoke noundef ptr @"??0Lock@@QEAA@AEAUMutex@@@Z"(ptr noundef nonnull align 8 dereferenceable(8) %21, ptr noundef nonnull align 1 dereferenceable(1) @"?mu@@3UMutex@@A")
          to label %100 unwind label %146, !dbg !31

100:                                              ; preds = %98
  %101 = invoke noundef ptr @"??0Txn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %22)
          to label %102 unwind label %132, !dbg !32

102:                                              ; preds = %100
  %103 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 2, !dbg !33
  %104 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 1, !dbg !33
  invoke void @"?store@@YAXAEBUString@@0@Z"(ptr noundef nonnull align 8 dereferenceable(24) %104, ptr noundef nonnull align 8 dereferenceable(24) %103)
          to label %105 unwind label %106, !dbg !33

105:                                              ; preds = %102
  invoke void @"?commit@Txn@@QEAAXXZ"(ptr noundef nonnull align 1 dereferenceable(1) %22)
          to label %115 unwind label %106, !dbg !34

106:                                              ; preds = %105, %102
  %107 = catchswitch within none [label %108] unwind label %130, !dbg !35

108:                                              ; preds = %106
  %109 = catchpad within %107 [ptr @"??_R0?AUbad_alloc@std@@@8", i32 8, ptr null], !dbg !35
  %110 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 1, !dbg !36
  %111 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %24, ptr noundef @"??_C@_0N@BKDEABDH@oom?5storing?5?$AA@") [ "funclet"(token %109) ]
          to label %112 unwind label %130, !dbg !36

112:                                              ; preds = %108
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %23, ptr noundef nonnull align 8 dereferenceable(24) %24, ptr noundef nonnull align 8 dereferenceable(24) %110) [ "funclet"(token %109) ]
          to label %113 unwind label %118, !dbg !36

113:                                              ; preds = %112
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %23) [ "funclet"(token %109) ]
          to label %114 unwind label %116, !dbg !36

114:                                              ; preds = %113
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %23) #4 [ "funclet"(token %109) ], !dbg !36
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %24) #4 [ "funclet"(token %109) ], !dbg !36
  invoke void @_CxxThrowException(ptr null, ptr null) #5 [ "funclet"(token %109) ]
          to label %292 unwind label %130, !dbg !37

115:                                              ; preds = %105
  br label %120, !dbg !35

116:                                              ; preds = %113
  %117 = cleanuppad within %109 [], !dbg !36
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %23) #4 [ "funclet"(token %117) ], !dbg !36
  cleanupret from %117 unwind label %118, !dbg !36

118:                                              ; preds = %116, %112
  %119 = cleanuppad within %109 [], !dbg !36
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %24) #4 [ "funclet"(token %119) ], !dbg !36
  cleanupret from %119 unwind label %130, !dbg !36

120:                                              ; preds = %115
  %121 = getelementptr inbounds nuw %struct.Req, ptr %16, i32 0, i32 1, !dbg !38
  %122 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %26, ptr noundef @"??_C@_04KCDKLAKA@201?5?$AA@")
          to label %123 unwind label %130, !dbg !38

123:                                              ; preds = %120
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %25, ptr noundef nonnull align 8 dereferenceable(24) %26, ptr noundef nonnull align 8 dereferenceable(24) %121)
          to label %124 unwind label %128, !dbg !38

124:                                              ; preds = %123
  invoke void @"?write@Conn@@QEAAXAEBUString@@@Z"(ptr noundef nonnull align 1 dereferenceable(1) %12, ptr noundef nonnull align 8 dereferenceable(24) %25)
          to label %125 unwind label %126, !dbg !38

125:                                              ; preds = %124
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %25) #4, !dbg !38
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %26) #4, !dbg !38
  store i32 7, ptr %15, align 4
  call void @"??1Txn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %22) #4, !dbg !39
  call void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %21) #4, !dbg !39
  br label %140

126:                                              ; preds = %124
  %127 = cleanuppad within none [], !dbg !38
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %25) #4 [ "funclet"(token %127) ], !dbg !38
  cleanupret from %127 unwind label %128, !dbg !38

128:                                              ; preds = %126, %123
  %129 = cleanuppad within none [], !dbg !38
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %26) #4 [ "funclet"(token %129) ], !dbg !38
  cleanupret from %129 unwind label %130, !dbg !38

130:                                              ; preds = %128, %120, %118, %114, %108, %106
  %131 = cleanuppad within none [], !dbg !39
  call void @"??1Txn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %22) #4 [ "funclet"(token %131) ], !dbg !39
  cleanupret from %131 unwind label %132, !dbg !39

132:                                              ; preds = %130, %100
  %133 = cleanuppad within none [], !dbg !39
  call void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8) %21) #4 [ "funclet"(token %133) ], !dbg !39
  cleanupret from %133 unwind label %146, !dbg !39

134:                                              ; preds = %78
  %135 = load i32, ptr %6, align 4, !dbg !40
  store i32 %135, ptr %3, align 4, !dbg !40
  store i32 1, ptr %15, align 4
  br label %143, !dbg !40

136:                                              ; preds = %78
  %137 = load i32, ptr %6, align 4, !dbg !41
  %138 = invoke noundef ptr @"??0ParseError@@QEAA@H@Z"(ptr noundef nonnull align 8 dereferenceable(16) %27, i32 noundef %137)
          to label %139 unwind label %146, !dbg !41

139:                                              ; preds = %136
  invoke void @_CxxThrowException(ptr %27, ptr @"_TI2?AUParseError@@") #5
          to label %292 unwind label %146, !dbg !41

140:                                              ; preds = %125, %89
  %141 = load i32, ptr %6, align 4, !dbg !42
  %142 = add nsw i32 %141, 1, !dbg !42
  store i32 %142, ptr %6, align 4, !dbg !42
  store i32 0, ptr %15, align 4, !dbg !43
  br label %143, !dbg !43

143:                                              ; preds = %140, %134
  call void @"??1Req@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(56) %16) #4, !dbg !43
  %144 = load i32, ptr %15, align 4
  switch i32 %144, label %199 [
    i32 0, label %145
  ]

145:                                              ; preds = %143
  br label %198, !dbg !43

146:                                              ; preds = %139, %136, %132, %98, %96, %81
  %147 = cleanuppad within none [], !dbg !43
  call void @"??1Req@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(56) %16) #4 [ "funclet"(token %147) ], !dbg !43
  cleanupret from %147 unwind label %148, !dbg !43

148:                                              ; preds = %146, %77
  %149 = catchswitch within none [label %150] unwind label %204, !dbg !43

150:                                              ; preds = %148
  %151 = catchpad within %149 [ptr @"??_R0?AUParseError@@@8", i32 8, ptr %28], !dbg !43
  %152 = load i32, ptr %7, align 4, !dbg !44
  %153 = add nsw i32 %152, 1, !dbg !44
  store i32 %153, ptr %7, align 4, !dbg !44
  %154 = load ptr, ptr %28, align 8, !dbg !45, !nonnull !46, !align !47
  %155 = getelementptr inbounds nuw %struct.ParseError, ptr %154, i32 0, i32 1, !dbg !45
  %156 = load i32, ptr %155, align 8, !dbg !45
  invoke void @"?str@@YA?AUString@@H@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %30, i32 noundef %156) [ "funclet"(token %151) ]
          to label %157 unwind label %204, !dbg !45

157:                                              ; preds = %150
  %158 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %31, ptr noundef @"??_C@_09PCFJGILM@400?5line?5?$AA@") [ "funclet"(token %151) ]
          to label %159 unwind label %175, !dbg !45

159:                                              ; preds = %157
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %29, ptr noundef nonnull align 8 dereferenceable(24) %31, ptr noundef nonnull align 8 dereferenceable(24) %30) [ "funclet"(token %151) ]
          to label %160 unwind label %173, !dbg !45

160:                                              ; preds = %159
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %31) #4 [ "funclet"(token %151) ], !dbg !45
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %30) #4 [ "funclet"(token %151) ], !dbg !45
  invoke void @"?write@Conn@@QEAAXAEBUString@@@Z"(ptr noundef nonnull align 1 dereferenceable(1) %12, ptr noundef nonnull align 8 dereferenceable(24) %29) [ "funclet"(token %151) ]
          to label %172 unwind label %161, !dbg !48

161:                                              ; preds = %160
  %162 = catchswitch within %151 [label %163] unwind label %202, !dbg !49

163:                                              ; preds = %161
  %164 = catchpad within %162 [ptr @"??_R0?AUTimeout@@@8", i32 8, ptr null], !dbg !49
  %165 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %33, ptr noundef @"??_C@_07JFJJEKJD@?5?$CIlost?$CJ?$AA@") [ "funclet"(token %164) ]
          to label %166 unwind label %202, !dbg !50

166:                                              ; preds = %163
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %32, ptr noundef nonnull align 8 dereferenceable(24) %29, ptr noundef nonnull align 8 dereferenceable(24) %33) [ "funclet"(token %164) ]
          to label %167 unwind label %179, !dbg !50

167:                                              ; preds = %166
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %32) [ "funclet"(token %164) ]
          to label %168 unwind label %177, !dbg !50

168:                                              ; preds = %167
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %32) #4 [ "funclet"(token %164) ], !dbg !50
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %33) #4 [ "funclet"(token %164) ], !dbg !50
  %169 = load i32, ptr %7, align 4, !dbg !51
  %170 = icmp sgt i32 %169, 3, !dbg !51
  br i1 %170, label %171, label %181, !dbg !51

171:                                              ; preds = %168
  store i32 6, ptr %15, align 4
  br label %182, !dbg !51

172:                                              ; preds = %160
  br label %186, !dbg !49

173:                                              ; preds = %159
  %174 = cleanuppad within %151 [], !dbg !45
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %31) #4 [ "funclet"(token %174) ], !dbg !45
  cleanupret from %174 unwind label %175, !dbg !45

175:                                              ; preds = %173, %157
  %176 = cleanuppad within %151 [], !dbg !45
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %30) #4 [ "funclet"(token %176) ], !dbg !45
  cleanupret from %176 unwind label %204, !dbg !45

177:                                              ; preds = %167
  %178 = cleanuppad within %164 [], !dbg !50
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %32) #4 [ "funclet"(token %178) ], !dbg !50
  cleanupret from %178 unwind label %179, !dbg !50

179:                                              ; preds = %177, %166
  %180 = cleanuppad within %164 [], !dbg !50
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %33) #4 [ "funclet"(token %180) ], !dbg !50
  cleanupret from %180 unwind label %202, !dbg !50

181:                                              ; preds = %168
  store i32 0, ptr %15, align 4, !dbg !52
  br label %182, !dbg !52

182:                                              ; preds = %181, %171
  catchret from %164 to label %183, !dbg !52

183:                                              ; preds = %182
  %184 = load i32, ptr %15, align 4
  switch i32 %184, label %191 [
    i32 0, label %185
  ]

185:                                              ; preds = %183
  br label %186, !dbg !52

186:                                              ; preds = %185, %172
  %187 = load i32, ptr %7, align 4, !dbg !53
  %188 = icmp sgt i32 %187, 10, !dbg !53
  br i1 %188, label %189, label %190, !dbg !53

189:                                              ; preds = %186
  invoke void @_CxxThrowException(ptr null, ptr null) #5 [ "funclet"(token %151) ]
          to label %292 unwind label %202, !dbg !53

190:                                              ; preds = %186
  store i32 0, ptr %15, align 4, !dbg !54
  br label %191, !dbg !54

191:                                              ; preds = %190, %183
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %29) #4 [ "funclet"(token %151) ], !dbg !54
  %192 = load i32, ptr %15, align 4
  switch i32 %192, label %194 [
    i32 0, label %193
  ]

193:                                              ; preds = %191
  store i32 0, ptr %15, align 4, !dbg !54
  br label %194, !dbg !54

194:                                              ; preds = %193, %191
  catchret from %151 to label %195, !dbg !54

195:                                              ; preds = %194
  %196 = load i32, ptr %15, align 4
  switch i32 %196, label %199 [
    i32 0, label %197
  ]

197:                                              ; preds = %195
  br label %198, !dbg !54

198:                                              ; preds = %197, %145
  store i32 0, ptr %15, align 4, !dbg !24
  br label %199, !dbg !24

199:                                              ; preds = %198, %195, %143, %70
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %14) #4, !dbg !24
  %200 = load i32, ptr %15, align 4
  switch i32 %200, label %207 [
    i32 0, label %201
    i32 5, label %63
    i32 6, label %206
  ]

201:                                              ; preds = %199
  br label %63, !dbg !20, !llvm.loop !23

202:                                              ; preds = %189, %179, %163, %161
  %203 = cleanuppad within %151 [], !dbg !54
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %29) #4 [ "funclet"(token %203) ], !dbg !54
  cleanupret from %203 unwind label %204, !dbg !54

204:                                              ; preds = %202, %175, %150, %148, %67
  %205 = cleanuppad within none [], !dbg !24
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %14) #4 [ "funclet"(token %205) ], !dbg !24
  cleanupret from %205 unwind label %209, !dbg !24

206:                                              ; preds = %199, %65
  store i32 2, ptr %15, align 4
  br label %207, !dbg !55

207:                                              ; preds = %206, %199
  call void @"??1Conn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %12) #4, !dbg !56
  %208 = load i32, ptr %15, align 4
  switch i32 %208, label %288 [
    i32 2, label %286
  ]

209:                                              ; preds = %204, %66, %63
  %210 = cleanuppad within none [], !dbg !56
  call void @"??1Conn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1) %12) #4 [ "funclet"(token %210) ], !dbg !56
  cleanupret from %210 unwind label %211, !dbg !56

211:                                              ; preds = %209, %75, %57
  %212 = catchswitch within none [label %213, label %228, label %235] unwind label %290, !dbg !56

213:                                              ; preds = %211
  %214 = catchpad within %212 [ptr @"??_R0?AUTimeout@@@8", i32 8, ptr %43], !dbg !56
  %215 = load i32, ptr %11, align 4, !dbg !57
  invoke void @"?str@@YA?AUString@@H@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %45, i32 noundef %215) [ "funclet"(token %214) ]
          to label %216 unwind label %290, !dbg !57

216:                                              ; preds = %213
  %217 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %46, ptr noundef @"??_C@_08EILKCFMI@timeout?5?$AA@") [ "funclet"(token %214) ]
          to label %218 unwind label %284, !dbg !57

218:                                              ; preds = %216
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %44, ptr noundef nonnull align 8 dereferenceable(24) %46, ptr noundef nonnull align 8 dereferenceable(24) %45) [ "funclet"(token %214) ]
          to label %219 unwind label %282, !dbg !57

219:                                              ; preds = %218
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %44) [ "funclet"(token %214) ]
          to label %220 unwind label %280, !dbg !57

220:                                              ; preds = %219
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %44) #4 [ "funclet"(token %214) ], !dbg !57
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %46) #4 [ "funclet"(token %214) ], !dbg !57
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %45) #4 [ "funclet"(token %214) ], !dbg !57
  %221 = load i32, ptr %11, align 4, !dbg !58
  %222 = shl i32 100, %221, !dbg !58
  call void @"?sleep_ms@@YAXH@Z"(i32 noundef %222) #4 [ "funclet"(token %214) ], !dbg !58
  catchret from %214 to label %223, !dbg !59

223:                                              ; preds = %220
  br label %224, !dbg !59

224:                                              ; preds = %223
  br label %225, !dbg !60

225:                                              ; preds = %279, %224
  %226 = load i32, ptr %11, align 4, !dbg !18
  %227 = add nsw i32 %226, 1, !dbg !18
  store i32 %227, ptr %11, align 4, !dbg !18
  br label %53, !dbg !18, !llvm.loop !61

228:                                              ; preds = %211
  %229 = catchpad within %212 [ptr @"??_R0?AUIoError@@@8", i32 8, ptr %37], !dbg !56
  %230 = load ptr, ptr %37, align 8, !dbg !62, !nonnull !46, !align !47
  %231 = getelementptr inbounds nuw %struct.IoError, ptr %230, i32 0, i32 1, !dbg !62
  %232 = load i32, ptr %231, align 8, !dbg !62
  %233 = icmp eq i32 %232, 104, !dbg !62
  br i1 %233, label %234, label %252, !dbg !62

234:                                              ; preds = %228
  store i32 4, ptr %15, align 4
  catchret from %229 to label %279, !dbg !63

235:                                              ; preds = %211
  %236 = catchpad within %212 [ptr null, i32 64, ptr null], !dbg !56
  %237 = load i32, ptr %6, align 4, !dbg !64
  invoke void @"?str@@YA?AUString@@H@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %35, i32 noundef %237) [ "funclet"(token %236) ]
          to label %238 unwind label %290, !dbg !64

238:                                              ; preds = %235
  %239 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %36, ptr noundef @"??_C@_0N@OPKCLAPE@fatal?5after?5?$AA@") [ "funclet"(token %236) ]
          to label %240 unwind label %249, !dbg !64

240:                                              ; preds = %238
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %34, ptr noundef nonnull align 8 dereferenceable(24) %36, ptr noundef nonnull align 8 dereferenceable(24) %35) [ "funclet"(token %236) ]
          to label %241 unwind label %247, !dbg !64

241:                                              ; preds = %240
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %34) [ "funclet"(token %236) ]
          to label %242 unwind label %245, !dbg !64

242:                                              ; preds = %241
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %34) #4 [ "funclet"(token %236) ], !dbg !64
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %36) #4 [ "funclet"(token %236) ], !dbg !64
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %35) #4 [ "funclet"(token %236) ], !dbg !64
  %243 = load i32, ptr %7, align 4, !dbg !65
  %244 = sub nsw i32 0, %243, !dbg !65
  store i32 %244, ptr %3, align 4, !dbg !65
  store i32 1, ptr %15, align 4
  catchret from %236 to label %251, !dbg !66

245:                                              ; preds = %241
  %246 = cleanuppad within %236 [], !dbg !64
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %34) #4 [ "funclet"(token %246) ], !dbg !64
  cleanupret from %246 unwind label %247, !dbg !64

247:                                              ; preds = %245, %240
  %248 = cleanuppad within %236 [], !dbg !64
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %36) #4 [ "funclet"(token %248) ], !dbg !64
  cleanupret from %248 unwind label %249, !dbg !64

249:                                              ; preds = %247, %238
  %250 = cleanuppad within %236 [], !dbg !64
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %35) #4 [ "funclet"(token %250) ], !dbg !64
  cleanupret from %250 unwind label %290, !dbg !64

251:                                              ; preds = %242
  br label %288

252:                                              ; preds = %228
  %253 = load ptr, ptr %37, align 8, !dbg !67, !nonnull !46, !align !47
  %254 = load ptr, ptr %253, align 8, !dbg !67
  %255 = getelementptr inbounds ptr, ptr %254, i64 1, !dbg !67
  %256 = load ptr, ptr %255, align 8, !dbg !67
  %257 = call noundef ptr %256(ptr noundef nonnull align 8 dereferenceable(8) %253) #4 [ "funclet"(token %229) ], !dbg !67
  %258 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %39, ptr noundef %257) [ "funclet"(token %229) ]
          to label %259 unwind label %290, !dbg !67

259:                                              ; preds = %252
  %260 = load ptr, ptr %37, align 8, !dbg !67, !nonnull !46, !align !47
  %261 = getelementptr inbounds nuw %struct.IoError, ptr %260, i32 0, i32 1, !dbg !67
  %262 = load i32, ptr %261, align 8, !dbg !67
  invoke void @"?str@@YA?AUString@@H@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %41, i32 noundef %262) [ "funclet"(token %229) ]
          to label %263 unwind label %277, !dbg !67

263:                                              ; preds = %259
  %264 = invoke noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull align 8 dereferenceable(24) %42, ptr noundef @"??_C@_03EOJKDANF@io?5?$AA@") [ "funclet"(token %229) ]
          to label %265 unwind label %275, !dbg !67

265:                                              ; preds = %263
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %40, ptr noundef nonnull align 8 dereferenceable(24) %42, ptr noundef nonnull align 8 dereferenceable(24) %41) [ "funclet"(token %229) ]
          to label %266 unwind label %273, !dbg !67

266:                                              ; preds = %265
  invoke void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8 %38, ptr noundef nonnull align 8 dereferenceable(24) %40, ptr noundef nonnull align 8 dereferenceable(24) %39) [ "funclet"(token %229) ]
          to label %267 unwind label %271, !dbg !67

267:                                              ; preds = %266
  invoke void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24) %38) [ "funclet"(token %229) ]
          to label %268 unwind label %269, !dbg !67

268:                                              ; preds = %267
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %38) #4 [ "funclet"(token %229) ], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %40) #4 [ "funclet"(token %229) ], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %42) #4 [ "funclet"(token %229) ], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %41) #4 [ "funclet"(token %229) ], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %39) #4 [ "funclet"(token %229) ], !dbg !67
  invoke void @_CxxThrowException(ptr null, ptr null) #5 [ "funclet"(token %229) ]
          to label %292 unwind label %290, !dbg !68

269:                                              ; preds = %267
  %270 = cleanuppad within %229 [], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %38) #4 [ "funclet"(token %270) ], !dbg !67
  cleanupret from %270 unwind label %271, !dbg !67

271:                                              ; preds = %269, %266
  %272 = cleanuppad within %229 [], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %40) #4 [ "funclet"(token %272) ], !dbg !67
  cleanupret from %272 unwind label %273, !dbg !67

273:                                              ; preds = %271, %265
  %274 = cleanuppad within %229 [], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %42) #4 [ "funclet"(token %274) ], !dbg !67
  cleanupret from %274 unwind label %275, !dbg !67

275:                                              ; preds = %273, %263
  %276 = cleanuppad within %229 [], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %41) #4 [ "funclet"(token %276) ], !dbg !67
  cleanupret from %276 unwind label %277, !dbg !67

277:                                              ; preds = %275, %259
  %278 = cleanuppad within %229 [], !dbg !67
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %39) #4 [ "funclet"(token %278) ], !dbg !67
  cleanupret from %278 unwind label %290, !dbg !67

279:                                              ; preds = %234
  br label %225

280:                                              ; preds = %219
  %281 = cleanuppad within %214 [], !dbg !57
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %44) #4 [ "funclet"(token %281) ], !dbg !57
  cleanupret from %281 unwind label %282, !dbg !57

282:                                              ; preds = %280, %218
  %283 = cleanuppad within %214 [], !dbg !57
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %46) #4 [ "funclet"(token %283) ], !dbg !57
  cleanupret from %283 unwind label %284, !dbg !57

284:                                              ; preds = %282, %216
  %285 = cleanuppad within %214 [], !dbg !57
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %45) #4 [ "funclet"(token %285) ], !dbg !57
  cleanupret from %285 unwind label %290, !dbg !57

286:                                              ; preds = %207, %53
  %287 = load i32, ptr %6, align 4, !dbg !69
  store i32 %287, ptr %3, align 4, !dbg !69
  store i32 1, ptr %15, align 4
  br label %288, !dbg !69

288:                                              ; preds = %286, %251, %207
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %8) #4, !dbg !70
  %289 = load i32, ptr %3, align 4, !dbg !70
  ret i32 %289, !dbg !70

290:                                              ; preds = %284, %277, %268, %252, %249, %235, %213, %211, %51
  %291 = cleanuppad within none [], !dbg !70
  call void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24) %8) #4 [ "funclet"(token %291) ], !dbg !70
  cleanupret from %291 unwind to caller, !dbg !70

292:                                              ; preds = %268, %189, %139, %114
  unreachable
}

declare dso_local void @"??H@YA?AUString@@AEBU0@0@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8, ptr noundef nonnull align 8 dereferenceable(24), ptr noundef nonnull align 8 dereferenceable(24)) #1

declare dso_local noundef ptr @"??0String@@QEAA@PEBD@Z"(ptr noundef nonnull returned align 8 dereferenceable(24), ptr noundef) unnamed_addr #1

declare dso_local i32 @__CxxFrameHandler3(...)

; Function Attrs: mustprogress noinline nounwind optnone uwtable
declare dso_local void @"??1String@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(24)) unnamed_addr #2 align 2

declare dso_local void @"?log@@YAXAEBUString@@@Z"(ptr noundef nonnull align 8 dereferenceable(24)) #1

declare dso_local noundef ptr @"??0Conn@@QEAA@AEBUString@@@Z"(ptr noundef nonnull returned align 1 dereferenceable(1), ptr noundef nonnull align 8 dereferenceable(24)) unnamed_addr #1

declare dso_local noundef zeroext i1 @"?more@Conn@@QEAA_NXZ"(ptr noundef nonnull align 1 dereferenceable(1)) #1

declare dso_local void @"?read@Conn@@QEAA?AUString@@XZ"(ptr noundef nonnull align 1 dereferenceable(1), ptr dead_on_unwind writable sret(%struct.String) align 8) #1

; Function Attrs: mustprogress noinline nounwind optnone uwtable
declare dso_local noundef zeroext i1 @"?empty@String@@QEBA_NXZ"(ptr noundef nonnull align 8 dereferenceable(24)) #2 align 2

declare dso_local void @"?parse@@YA?AUReq@@AEBUString@@@Z"(ptr dead_on_unwind writable sret(%struct.Req) align 8, ptr noundef nonnull align 8 dereferenceable(24)) #1

; Function Attrs: mustprogress noinline optnone uwtable
declare dso_local noundef ptr @"??0Lock@@QEAA@AEAUMutex@@@Z"(ptr noundef nonnull returned align 8 dereferenceable(8), ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #0 align 2

declare dso_local void @"?write@Conn@@QEAAXAEBUString@@@Z"(ptr noundef nonnull align 1 dereferenceable(1), ptr noundef nonnull align 8 dereferenceable(24)) #1

declare dso_local void @"?lookup@@YA?AUString@@AEBU1@@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8, ptr noundef nonnull align 8 dereferenceable(24)) #1

; Function Attrs: mustprogress noinline nounwind optnone uwtable
declare dso_local void @"??1Lock@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(8)) unnamed_addr #2 align 2

declare dso_local noundef ptr @"??0Txn@@QEAA@XZ"(ptr noundef nonnull returned align 1 dereferenceable(1)) unnamed_addr #1

declare dso_local void @"?store@@YAXAEBUString@@0@Z"(ptr noundef nonnull align 8 dereferenceable(24), ptr noundef nonnull align 8 dereferenceable(24)) #1

declare dso_local void @"?commit@Txn@@QEAAXXZ"(ptr noundef nonnull align 1 dereferenceable(1)) #1

declare dso_local void @_CxxThrowException(ptr, ptr)

; Function Attrs: mustprogress noinline nounwind optnone uwtable
declare dso_local void @"??1Txn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #2 align 2

declare dso_local noundef ptr @"??0ParseError@@QEAA@H@Z"(ptr noundef nonnull returned align 8 dereferenceable(16), i32 noundef) unnamed_addr #1

; Function Attrs: mustprogress noinline nounwind optnone uwtable
declare dso_local void @"??1Req@@QEAA@XZ"(ptr noundef nonnull align 8 dereferenceable(56)) unnamed_addr #2 align 2

declare dso_local void @"?str@@YA?AUString@@H@Z"(ptr dead_on_unwind writable sret(%struct.String) align 8, i32 noundef) #1

; Function Attrs: nounwind
declare dso_local void @"??1Conn@@QEAA@XZ"(ptr noundef nonnull align 1 dereferenceable(1)) unnamed_addr #3

; Function Attrs: nounwind
declare dso_local void @"?sleep_ms@@YAXH@Z"(i32 noundef) #3

attributes #0 = { mustprogress noinline optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress noinline nounwind optnone uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }
attributes #5 = { noreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "server.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "34137a16218854f9d29959c07f866d7d")
!2 = !{i32 2, !"CodeView", i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"uwtable", i32 2}
!7 = !{i32 1, !"MaxTLSAlign", i32 65536}
!8 = distinct !DISubprogram(name: "serve", scope: !1, file: !1, line: 28, type: !9, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DISubroutineType(types: !10)
!10 = !{!11, !12, !11}
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64)
!13 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !14)
!14 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!15 = !DILocation(line: 29, scope: !8)
!16 = !DILocation(line: 30, scope: !8)
!17 = !DILocation(line: 31, scope: !8)
!18 = !DILocation(line: 32, scope: !8)
!19 = !DILocation(line: 34, scope: !8)
!20 = !DILocation(line: 35, scope: !8)
!21 = !DILocation(line: 36, scope: !8)
!22 = !DILocation(line: 37, scope: !8)
!23 = distinct !{!23, !20, !24, !25}
!24 = !DILocation(line: 76, scope: !8)
!25 = !{!"llvm.loop.mustprogress"}
!26 = !DILocation(line: 39, scope: !8)
!27 = !DILocation(line: 40, scope: !8)
!28 = !DILocation(line: 42, scope: !8)
!29 = !DILocation(line: 43, scope: !8)
!30 = !DILocation(line: 45, scope: !8)
!31 = !DILocation(line: 47, scope: !8)
!32 = !DILocation(line: 48, scope: !8)
!33 = !DILocation(line: 50, scope: !8)
!34 = !DILocation(line: 51, scope: !8)
!35 = !DILocation(line: 52, scope: !8)
!36 = !DILocation(line: 53, scope: !8)
!37 = !DILocation(line: 54, scope: !8)
!38 = !DILocation(line: 56, scope: !8)
!39 = !DILocation(line: 58, scope: !8)
!40 = !DILocation(line: 60, scope: !8)
!41 = !DILocation(line: 62, scope: !8)
!42 = !DILocation(line: 64, scope: !8)
!43 = !DILocation(line: 65, scope: !8)
!44 = !DILocation(line: 66, scope: !8)
!45 = !DILocation(line: 67, scope: !8)
!46 = !{}
!47 = !{i64 8}
!48 = !DILocation(line: 69, scope: !8)
!49 = !DILocation(line: 70, scope: !8)
!50 = !DILocation(line: 71, scope: !8)
!51 = !DILocation(line: 72, scope: !8)
!52 = !DILocation(line: 73, scope: !8)
!53 = !DILocation(line: 74, scope: !8)
!54 = !DILocation(line: 75, scope: !8)
!55 = !DILocation(line: 77, scope: !8)
!56 = !DILocation(line: 78, scope: !8)
!57 = !DILocation(line: 79, scope: !8)
!58 = !DILocation(line: 80, scope: !8)
!59 = !DILocation(line: 81, scope: !8)
!60 = !DILocation(line: 89, scope: !8)
!61 = distinct !{!61, !18, !60, !25}
!62 = !DILocation(line: 82, scope: !8)
!63 = !DILocation(line: 85, scope: !8)
!64 = !DILocation(line: 86, scope: !8)
!65 = !DILocation(line: 87, scope: !8)
!66 = !DILocation(line: 88, scope: !8)
!67 = !DILocation(line: 83, scope: !8)
!68 = !DILocation(line: 84, scope: !8)
!69 = !DILocation(line: 90, scope: !8)
!70 = !DILocation(line: 91, scope: !8)
