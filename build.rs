//! Compiles each `cuda/*.cu` to a fatbin that the library embeds, declares its kernels for Rust, and names the shared
//! library.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

const DEFAULT_ARCHS: &str = "75 80 86 89 90";

fn main() {
    name_library();
    println!("cargo:rerun-if-changed=cuda");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let archs = architectures();
    let modules = stems("cu");
    modules.iter().for_each(|module| declare_kernels(module, &out));
    let (toolkit, modules) = match find_nvcc() {
        Some(nvcc) => {
            stems("cuh").iter().for_each(|header| ensure_fresh(header));
            compile_all(&nvcc, &archs, &modules, &out);
            (nvcc.version, modules)
        }
        None => (0, Vec::new()),
    };
    let entry = |name: &String| {
        format!("({name:?}, &Aligned(*include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.fatbin\"))))")
    };
    let table = format!(
        "pub const TOOLKIT_VERSION: i32 = {toolkit};\n\
         pub const ARCHITECTURES: &[u32] = &{archs:?};\n\
         static MODULES: &[(&str, &Aligned<[u8]>)] = &[{}];\n",
        modules.iter().map(entry).collect::<Vec<_>>().join(", ")
    );
    fs::write(out.join("fatbins.rs"), table).expect("OUT_DIR is writable");
}

/// Sets the name by which programs that link the shared library look for it.
fn name_library() {
    match setting("CARGO_CFG_TARGET_OS").as_deref() {
        Some("linux") => {
            println!("cargo:rustc-cdylib-link-arg=-Wl,-soname,libmedvox.so.1");
            // Worker threads and CUDA handles outlive any one user, so dlclose must not unmap the library.
            println!("cargo:rustc-cdylib-link-arg=-Wl,-z,nodelete");
        }
        Some("macos") => println!("cargo:rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libmedvox.dylib"),
        _ => {}
    }
}

fn setting(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Compute capabilities to build machine code for, ascending.
fn architectures() -> Vec<u32> {
    let list = setting("MEDVOX_CUDA_ARCHS").unwrap_or_else(|| DEFAULT_ARCHS.into());
    let parse = |word: &str| {
        word.parse().unwrap_or_else(|_| panic!("MEDVOX_CUDA_ARCHS={list:?}: expected numbers such as \"80 90\""))
    };
    let mut archs: Vec<u32> = list.split([' ', ',', ';']).filter(|word| !word.is_empty()).map(parse).collect();
    archs.sort_unstable();
    archs.dedup();
    archs
}

/// Of the files in `cuda/` that have this extension, in order.
fn stems(extension: &str) -> Vec<String> {
    let files = fs::read_dir("cuda").expect("cuda/ is readable").map(|entry| entry.expect("cuda/ is readable").path());
    let mut stems: Vec<String> = files
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
        .collect();
    stems.sort();
    stems
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// Writes what `kernels!` includes: a typed constant for each `MEDVOX_KERNEL(name, threads, Params p)` of a module.
fn declare_kernels(module: &str, out: &Path) {
    let mut constants = String::new();
    for line in read(&format!("cuda/{module}.cu")).lines() {
        let Some(rest) = line.strip_prefix("MEDVOX_KERNEL(").or(line.strip_prefix("MEDVOX_HEAVY_KERNEL(")) else {
            continue;
        };
        let words: Vec<&str> = rest.split([',', ' ', ')']).filter(|word| !word.is_empty()).collect();
        let [name, threads, params, ..] = words[..] else { panic!("cuda/{module}.cu: cannot read `{line}`") };
        constants += &format!(
            "const {}: crate::gpu::Kernel<{params}> = crate::gpu::Kernel::new({module:?}, {name:?}, {threads});\n",
            name.to_uppercase()
        );
    }
    fs::write(out.join(format!("{module}.kernels.rs")), constants).expect("OUT_DIR is writable");
}

/// Stops the build if a header was generated from other Rust code than is there now. See `tools/cuda_params.py`.
fn ensure_fresh(header: &str) {
    let text = read(&format!("cuda/{header}.cuh"));
    let Some((source, rest)) = text.strip_prefix("// Generated from ").and_then(|rest| rest.split_once(' ')) else {
        return;
    };
    println!("cargo:rerun-if-changed={source}");
    let checksum = crc32fast::hash(read(source).replace('\r', "").as_bytes());
    let is_fresh = rest.starts_with(&format!("(checksum {checksum:08x})"));
    assert!(is_fresh, "{source} has changed since cuda/{header}.cuh was generated: run `make cuda-params`");
}

struct Nvcc {
    tool: cc::Tool,
    /// As `cuDriverGetVersion` counts: 13000 for 13.0.
    version: i32,
    /// As nvcc prints it: "13.0, V13.0.88".
    release: String,
}

fn find_nvcc() -> Option<Nvcc> {
    let named = setting("NVCC");
    let required = match setting("MEDVOX_CUDA").as_deref() {
        Some("off") => return None,
        Some("on") => true,
        None | Some("auto") => false,
        Some(other) => panic!("MEDVOX_CUDA={other:?}: expected on, off or auto"),
    };
    let found = probe_nvcc();
    if found.is_none() {
        let problem = format!("cannot run {}", named.as_deref().unwrap_or("nvcc"));
        assert!(!required, "MEDVOX_CUDA=on, but {problem}: put nvcc on PATH, or give its path in NVCC");
        println!(
            "cargo:warning={problem}, so this build is CPU-only (NVCC names a compiler; MEDVOX_CUDA=off is quiet)"
        );
    }
    found
}

fn probe_nvcc() -> Option<Nvcc> {
    // With debug info cc would add -G, which turns optimisation of device code off.
    let mut build = cc::Build::new();
    build.cuda(true).debug(false).opt_level(3).warnings(false).cargo_warnings(false).inherit_rustflags(false);
    // A fatbin holds no host code, so a cross build has nvcc preprocess with this machine's own compiler.
    build.target(&env::var("HOST").expect("cargo sets HOST"));
    let tool = build.try_get_compiler().ok()?;
    let banner = String::from_utf8(tool.to_command().arg("--version").output().ok()?.stdout).ok()?;
    let release = banner.split_once("release ")?.1.lines().next()?;
    let (major, minor) = release.split_once(',')?.0.split_once('.')?;
    let version = major.parse::<i32>().ok()? * 1000 + minor.parse::<i32>().ok()? * 10;
    Some(Nvcc { tool, version, release: release.into() })
}

fn compile_all(nvcc: &Nvcc, archs: &[u32], modules: &[String], out: &Path) {
    let queue = Mutex::new(modules.iter());
    let next = || queue.lock().expect("the lock is never held across a panic").next();
    thread::scope(|scope| {
        for _ in 0..env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1) {
            scope.spawn(|| std::iter::from_fn(next).for_each(|module| provide(nvcc, archs, module, out)));
        }
    });
}

fn nvcc_arguments(archs: &[u32], module: &str) -> Vec<String> {
    // Without fused multiply-adds, f64 results round as they do on the CPU.
    let fixed = ["--fatbin", "-std=c++17", "--fmad=false", "-Xfatbin=-compress-all", "--resource-usage"];
    let mut arguments = Vec::from(fixed.map(String::from));
    arguments.push(format!("-Xfatbin=--ident={module}"));
    // Source lines for compute-sanitizer and profilers. They leave the machine code as it is, but enlarge the library.
    if setting("MEDVOX_CUDA_LINEINFO").is_some_and(|value| value != "0") {
        arguments.push("-lineinfo".into());
    }
    arguments.extend(archs.iter().map(|arch| format!("-gencode=arch=compute_{arch},code=sm_{arch}")));
    // The driver compiles PTX for GPUs newer than any in the list.
    arguments.extend(archs.last().map(|arch| format!("-gencode=arch=compute_{arch},code=compute_{arch}")));
    arguments.push(format!("cuda/{module}.cu"));
    arguments
}

/// Puts a module's fatbin into `out`, with nvcc's log, from which `make gpu-spills` reads the resource usage.
///
/// Both are kept under a fingerprint of nvcc's release, its arguments and the sources. Builds that name one folder in
/// `MEDVOX_CUDA_CACHE` share them, whatever their target or machine. No result depends on that folder, so a change of
/// it is no reason to run again.
fn provide(nvcc: &Nvcc, archs: &[u32], module: &str, out: &Path) {
    let arguments = nvcc_arguments(archs, module);
    let mut hasher = DefaultHasher::new();
    (&nvcc.release, &arguments).hash(&mut hasher);
    hash_with_includes(&format!("{module}.cu"), &mut Vec::new(), &mut hasher);
    let cache = env::var_os("MEDVOX_CUDA_CACHE").map_or_else(|| out.join("kernels"), PathBuf::from);
    let kept = cache.join(format!("{module}-{:016x}", hasher.finish()));
    if !kept.exists() {
        // The folder appears whole or not at all. If another build's was first, it serves as well.
        let partial = kept.with_extension(std::process::id().to_string());
        compile(nvcc.tool.to_command().args(&arguments), module, &partial);
        if fs::rename(&partial, &kept).is_err() {
            fs::remove_dir_all(&partial).expect("the cache is writable");
        }
    }
    for kind in ["fatbin", "log"] {
        fs::copy(kept.join(kind), out.join(format!("{module}.{kind}"))).expect("the cache is readable");
    }
}

/// Writes `fatbin` and `log` into the folder.
fn compile(command: &mut Command, module: &str, folder: &Path) {
    fs::create_dir_all(folder).expect("the cache is writable");
    command.arg("-o").arg(folder.join("fatbin"));
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let messages = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "nvcc failed on cuda/{module}.cu:\n{messages}");
    fs::write(folder.join("log"), messages.as_bytes()).expect("the cache is writable");
    let is_usage = |line: &str| line.starts_with("ptxas info") || line.contains("bytes stack frame");
    for line in messages.lines().filter(|line| !line.trim().is_empty() && !is_usage(line)) {
        println!("cargo:warning={line}");
    }
}

fn hash_with_includes(file: &str, seen: &mut Vec<String>, hasher: &mut DefaultHasher) {
    if seen.iter().any(|earlier| earlier == file) {
        return;
    }
    seen.push(file.to_owned());
    // A missing header is for nvcc to report.
    let source = fs::read_to_string(Path::new("cuda").join(file)).unwrap_or_default();
    source.replace('\r', "").hash(hasher);
    for header in source.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next()) {
        hash_with_includes(header, seen, hasher);
    }
}
