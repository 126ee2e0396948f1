"""Compiles kernels in Metal's language as CUDA, and counts what NVIDIA's compiler makes of them.

    count.py PACKAGES KERNEL.metal...

PACKAGES is where pip has put NVRTC and nvdisasm. Each kernel starts with a comment that gives its
workgroup's size, the words of 32 cells that one turn of its main loop advances, and a label.
The exit status is 1 if any kernel keeps values in memory for want of registers.
"""

import collections
import ctypes
import multiprocessing
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILT_INS = {
    "threadgroup_position_in_grid": "{blockIdx.x, blockIdx.y, blockIdx.z}",
    "thread_index_in_threadgroup": "threadIdx.x",
    "simdgroup_index_in_threadgroup": "threadIdx.x / 32",
    "threads_per_simdgroup": "32",
    "thread_index_in_simdgroup": "threadIdx.x % 32",
}


def find(pattern):
    return str(next(Path(sys.argv[1]).rglob(pattern)))


def entry_point(parameters, workgroup):
    """The start of a CUDA kernel, given the parameters of a Metal one."""
    arguments, locals_ = [], []
    for parameter in parameters.strip().split("\n, "):
        declaration, _, attribute = parameter.removesuffix("]]").partition(" [[")
        if attribute in BUILT_INS:
            locals_.append(f"{declaration} = {BUILT_INS[attribute]};")
        elif declaration.startswith("threadgroup "):
            locals_.append("__shared__ " + declaration.replace("&", "") + ";")
        elif declaration.startswith("constant "):
            arguments.append(declaration.replace("&", ""))
        else:
            arguments.append(declaration)
    return f"__global__ __launch_bounds__({workgroup}) void step({', '.join(arguments)}) {{" + "\n".join(locals_)


def as_cuda(metal, workgroup):
    text = re.sub(r"#include.*", "", metal)
    text = re.sub(r"(?m)^(?=[\w:]+ \w+\()", "INLINE ", text)
    text = re.sub(r"(?s)\[\[max_total.*?main_\((.*?)\n\) \{", lambda found: entry_point(found[1], workgroup), text)
    text = re.sub(r"\.([xyzw]{2,4})\b", lambda found: f".pick{tuple(map('xyzw'.index, found[1]))}", text)
    text = re.sub(r"(?m)^constant ", "constexpr ", text)
    text = re.sub(r"\bconstant ", "const ", text)
    text = re.sub(r"\b(thread|threadgroup|device) ", "", text)
    return Path(__file__).with_name("metal.cuh").read_text() + text


def compile_cuda(source):
    """Returns the compiler's log and the machine code."""
    ctypes.CDLL(find("libnvrtc-builtins.so*"), ctypes.RTLD_GLOBAL)
    nvrtc, program = ctypes.CDLL(find("libnvrtc.so.*")), ctypes.c_void_p()

    def output(name):
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{name}")(program, buffer)
        return buffer.raw

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"step.cu", 0, None, None)
    options = [b"-arch=sm_90", b"--ptxas-options=-v", b"-w"]
    if nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options)):
        raise RuntimeError(output("ProgramLog").decode())
    return output("ProgramLog").decode(), output("CUBIN")


def longest_loop(machine_code):
    """The names of the instructions from a label to the farthest branch back to it."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(machine_code)
        listing = subprocess.check_output([find("nvdisasm"), "-c", file.name], text=True, stderr=subprocess.DEVNULL)
    names, labels, loops = [], {}, []
    for line in listing.splitlines():
        if label := re.match(r"(\.L_x_\d+):", line):
            labels[label[1]] = len(names)
        elif instruction := re.match(r"\s+/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?(\w+)", line):
            names.append(instruction[1])
            target = re.search(r"\.L_x_\d+", line)
            if instruction[1] == "BRA" and target and target[0] in labels:
                loops.append(names[labels[target[0]] :])
    # A shuffle has a slow path after the end of the kernel, which also branches back.
    return max((loop for loop in loops if "EXIT" not in loop), key=len)


def count(path):
    """Returns a line of the table, and the bytes that the kernel keeps in memory."""
    heading, metal = Path(path).read_text().split("\n", 1)
    _, workgroup, words, label = heading.split(" ", 3)
    log, machine_code = compile_cuda(as_cuda(metal, workgroup))
    registers = int(re.search(r"Used (\d+) registers", log)[1])
    spilled = int(re.search(r"(\d+) bytes stack frame", log)[1])
    loop = collections.Counter(longest_loop(machine_code))
    common = ", ".join(f"{times} {name}" for name, times in loop.most_common(4))
    return f"{label:<104}{registers:>9}  {spilled:>13}  {loop['BAR']:>8}  {loop.total() / int(words):>6.1f}  ({common})", spilled


if __name__ == "__main__":
    print(f"{'':<104}registers  bytes spilled  barriers  instructions per 32 updates")
    has_spilled = False
    with multiprocessing.Pool() as pool:
        for line, spilled in pool.imap(count, sys.argv[2:]):
            print(line, flush=True)
            has_spilled |= spilled > 0
    sys.exit(has_spilled)
