"""Compiling and running C and C++ callers of the library that `make` has built."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
INCLUDE = CHECKOUT / "include"
LIBRARY = Path(os.environ["MEDVOX_LIBRARY"])
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Werror"]
COMPILERS = {"c": [os.environ.get("CC", "cc"), "-std=c99"], "c++": [os.environ.get("CXX", "c++"), "-std=c++17"]}
LINK = [f"-L{LIBRARY.parent}", "-lmedvox", "-ldl", f"-Wl,-rpath,{LIBRARY.parent}"]
C_TESTS = sorted(CHECKOUT.glob("ffi-tests/languages/c/*.c"))
STANDIN = {"LD_LIBRARY_PATH": str(CHECKOUT / "target" / "standin")}
BACKENDS = {"cpu": {}, "cuda": STANDIN}

# Blocks that the loaded driver still points into at exit are no leaks. The stand-in's fibers have stacks 128 KiB apart,
# and valgrind must take a jump between two for a switch rather than for a large frame.
VALGRIND = ["valgrind", "-q", "--error-exitcode=99", "--max-stackframe=32768", "--leak-check=full"]
# The stand-in resumes a kernel after a page fault, which needs every register to be up to date at each access.
VALGRIND += ["--px-default=allregs-at-mem-access", "--px-file-backed=allregs-at-mem-access"]
VALGRIND += [f"--{option}-leak-kinds=definite,indirect" for option in ("show", "errors-for")]
MEMCHECK, MEMCHECK_FLAGS = (VALGRIND, []) if shutil.which("valgrind") else ([], ["-fsanitize=address"])


def run(*command, cwd=None, input=None, **variables):
    """What a command prints. It must succeed."""
    env = {**os.environ, **variables}
    done = subprocess.run(command, cwd=cwd, env=env, input=input, capture_output=True, text=True)
    assert done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}"
    return done.stdout


def build(language, program, *arguments, include=INCLUDE):
    run(*COMPILERS[language], *STRICT, f"-I{include}", *arguments, "-o", program, *LINK)
    return program


def symbols(file, which):
    """The dynamic symbols that are "defined" or "undefined" in a file."""
    return {line.split()[-1] for line in run("nm", "-D", f"--{which}-only", file).splitlines()}
