//! The functions that LLVM knows by name, and so may fold, rewrite or delete.

use cfgscope_ir::{AllocKind, demangle_short};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    /// Only reads part of what its arguments point to, as `strlen` does.
    Reader,
    /// Touches a part of what its arguments point to that LLVM can work out, as `strncpy` does.
    Writer,
    Allocator(AllocKind),
    Output,
    /// Mathematics, or an intrinsic that is not modelled.
    Computation,
}

const READERS: &str = "strlen strnlen wcslen strcmp strncmp strcasecmp strncasecmp strchr strrchr \
    strstr strspn strcspn strpbrk memcmp bcmp memchr memrchr";
const WRITERS: &str = "strcpy strncpy stpcpy stpncpy strlcpy strcat strncat strlcat strdup strndup \
    memcpy mempcpy memccpy memmove memset memset_pattern4 memset_pattern8 memset_pattern16 bcopy \
    bzero sprintf snprintf vsprintf vsnprintf";
const OUTPUT: &str = "printf iprintf fprintf fiprintf vprintf vfprintf puts putchar putc fputs \
    fputc fwrite";
/// Each also stands for its forms that end in `f`, `l` or `ll`.
const COMPUTATIONS: &str = "abs labs llabs atoi atol strtol strtoul strtod strtof ffs fls isdigit \
    isascii toascii sqrt cbrt pow exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb sin cos tan \
    sincos sinpi cospi asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf hypot cabs fabs \
    fdim fma fmin fmax fmod remainder remquo floor ceil round roundeven trunc rint nearbyint ldexp \
    frexp scalbn copysign nan nextafter nexttoward __cxa_atexit atexit";
/// What OpenCL has besides. Each also stands for its forms that start with `native_` or `half_`.
const OPENCL: &str =
    "acospi asinpi atanpi tanpi erfc tgamma rsqrt powr pown rootn mad fract modf recip divide";
const NEW: [&str; 4] = ["_Znw", "_Zna", "??2@", "??_U@"];
const DELETE: [&str; 5] = ["_Zdl", "_Zda", "??3@", "??_V@", "__rust_dealloc"];

impl Library {
    /// OpenCL's mathematics is overloaded, so its names are mangled.
    pub(super) fn on_gpu(symbol: &str) -> Option<Self> {
        let overloaded = || {
            let name = demangle_short(symbol)?;
            let name = name.trim_start_matches("native_").trim_start_matches("half_");
            (is_in(COMPUTATIONS, name) || is_in(OPENCL, name)).then_some(Self::Computation)
        };
        Self::named(symbol).or_else(overloaded)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let starts = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem));
        let allocator = |kind| Self::Allocator(AllocKind::ALLOC | kind);
        let unchecked = name.strip_prefix("__").and_then(|it| it.strip_suffix("_chk"));
        let stems = ["", "f", "l", "ll"].map(|ending| name.strip_suffix(ending).unwrap_or(name));
        Some(match unchecked.unwrap_or(name) {
            "malloc" | "aligned_alloc" | "__rust_alloc" => allocator(AllocKind::UNINITIALIZED),
            "calloc" | "__rust_alloc_zeroed" => allocator(AllocKind::ZEROED),
            "realloc" | "__rust_realloc" => Self::Allocator(AllocKind::REALLOC),
            // Placement `new` and `delete` allocate nothing.
            "_ZnwmPv" | "_ZnamPv" | "_ZdlPvS_" | "??2@YAPEAX_KPEAX@Z" | "??3@YAXPEAX0@Z" => {
                return None;
            }
            _ if starts(&NEW) => allocator(AllocKind::UNINITIALIZED),
            _ if name == "free" || starts(&DELETE) => Self::Allocator(AllocKind::FREE),
            _ if name.starts_with("llvm.") => Self::Computation,
            name if is_in(READERS, name) => Self::Reader,
            name if is_in(WRITERS, name) => Self::Writer,
            name if is_in(OUTPUT, name) => Self::Output,
            _ if stems.iter().any(|stem| is_in(COMPUTATIONS, stem)) => Self::Computation,
            _ => return None,
        })
    }
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}
