//! Builds programs and runs them for real, natively or under wine.

use std::process::Command;

use tempfile::TempDir;

pub const MSVC_CLANG: &str =
    "clang-22 --target=x86_64-pc-windows-msvc -std=c++17 -fno-threadsafe-statics -w";
const IMPORTS: [(&str, &str); 2] = [
    ("vcruntime140", "__CxxFrameHandler3 _CxxThrowException __C_specific_handler __std_terminate"),
    ("msvcrt", "printf puts exit malloc free memcpy memset"),
];

/// A folder to build in, with a wine prefix of its own.
pub struct Workshop(TempDir);

impl Default for Workshop {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }
}

impl Workshop {
    /// With the libraries that [`Self::run_under_wine`] links.
    pub fn for_windows() -> Self {
        let workshop = Self::default();
        for (dll, names) in IMPORTS {
            let names = names.replace(' ', "\n");
            workshop.write("dll.def", &format!("LIBRARY {dll}.dll\nEXPORTS\n{names}\n"));
            workshop.run(&format!("llvm-dlltool-22 -m i386:x86-64 -d dll.def -l {dll}.lib"));
        }
        workshop.write("runtime.cpp", include_str!("runtime.cpp"));
        workshop.run(&format!("{MSVC_CLANG} -c runtime.cpp -o runtime.obj"));
        workshop
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).expect("a writable folder");
    }

    /// Gives the output of a command whose words are separated by spaces.
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output();
        let output = output.unwrap_or_else(|error| panic!("this test needs `{line}`: {error}"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Builds sources or objects with g++, and gives what the program prints.
    pub fn run_natively(&self, files: &str) -> String {
        self.run(&format!("g++ -std=c++17 -w {files} -o native"));
        self.run(&self.0.path().join("native").to_string_lossy())
    }

    /// Links objects, and gives what the program prints.
    pub fn run_under_wine(&self, objects: &str) -> String {
        let libraries = "runtime.obj vcruntime140.lib msvcrt.lib";
        self.run(&format!("lld-link-22 /nodefaultlib /out:program.exe {objects} {libraries}"));
        self.run("wine program.exe")
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&self.0).env("WINEPREFIX", self.0.path().join("prefix"));
        command.env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command.env_remove("DISPLAY");
        command
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        self.command("wineserver -k").output().ok();
    }
}
