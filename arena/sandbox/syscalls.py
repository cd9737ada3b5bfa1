"""The seccomp allow-list. A system call that is not named here fails with EPERM."""

import errno
import fcntl
import os
import signal
import termios
from contextlib import suppress

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, LT, MASKED_EQ, Arg

# Stands for the bot's process id in the compiled filter, which is made once and used for every bot.
PID_PLACEHOLDER = 0x7A5EC0DE

_MEMORY = "brk mmap mmap2 munmap mremap mprotect"
_READING = """read readv pread64 lseek _llseek close close_range dup dup2 dup3 getdents getdents64 getcwd
    chdir fchdir stat lstat fstat stat64 lstat64 fstat64 fstatat64 newfstatat statx access faccessat
    faccessat2 readlink readlinkat"""
_WRITING = "write writev"  # to the pipes that it was given: Landlock lets it open nothing else
_THREADS = "set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group"
_SIGNALS = """rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall alarm setitimer getitimer pause"""
_TIME = "nanosleep gettimeofday time times getrusage clock_getres poll ppoll select pselect6"
_IDENTITY = "getpid gettid getuid geteuid getgid getegid uname sysinfo getrlimit getrandom"

# Advice about its own memory, but none that evicts a file's pages: another sitting could see which are gone.
_ADVICE = (0, 1, 2, 3, 4, 8, 10, 11, 14, 15, 16, 17, 18, 19, 102, 103)
_CLONE_THREAD = 0x10000
_FUTEX_PRIVATE, _FUTEX_WAIT, _FUTEX_WAIT_BITSET = 128, 0, 9
_FIXED_CLOCKS = 16  # the other ids name processes' CPU clocks


def compile_filter() -> bytes:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    # As a binary tree, since Linux tries every call's number against a filter whenever it loads one.
    with suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def add(name: str, *conditions: Arg, action: int = ALLOW) -> None:
        # An old libseccomp may not know the name, and then the call stays denied.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(action, name, *conditions)

    for name in " ".join((_MEMORY, _READING, _WRITING, _THREADS, _SIGNALS, _TIME, _IDENTITY)).split():
        add(name)

    for advice in _ADVICE:
        add("madvise", Arg(2, EQ, advice))

    # Early Landlock lets a file opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        add(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        add(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        add(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))

    # No locks, leases or notifications: two sittings could talk through them.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC):
        add("fcntl", Arg(1, EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS):
        add("ioctl", Arg(1, EQ, request))

    # Threads, but no processes. A filter cannot read clone3's flags, and ENOSYS makes libc use clone.
    add("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add("clone3", action=ERRNO(errno.ENOSYS))
    # No files in memory either. ENOSYS makes wasmtime copy a module's data, where it would have mapped them.
    add("memfd_create", action=ERRNO(errno.ENOSYS))

    # A shared futex on a mapped library could wake another sitting. Joining a thread only waits on one.
    for name in ("futex", "futex_time64"):
        add(name, Arg(1, MASKED_EQ, _FUTEX_PRIVATE, _FUTEX_PRIVATE))
        for wait in (_FUTEX_WAIT, _FUTEX_WAIT_BITSET):
            add(name, Arg(1, MASKED_EQ, 0x7F, wait))
    for name in ("clock_gettime", "clock_gettime64", "clock_nanosleep", "clock_nanosleep_time64"):
        add(name, Arg(0, LT, _FIXED_CLOCKS))

    # Signals to itself alone, and never SIGKILL: so a death by SIGKILL is known not to be its own doing.
    for number in range(32):
        if number != signal.SIGKILL:
            add("kill", Arg(0, EQ, PID_PLACEHOLDER), Arg(1, EQ, number))
            add("tgkill", Arg(0, EQ, PID_PLACEHOLDER), Arg(2, EQ, number))
    add("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # to read its own limits

    return _export(rules)


def compile_helpers_filter() -> bytes:
    """Helpers run only the organiser's libraries. This keeps those from the network, as a bot's would be."""
    rules = pyseccomp.SyscallFilter(ALLOW)
    rules.add_rule(ERRNO(errno.EPERM), "socket")
    return _export(rules)


def _export(rules: pyseccomp.SyscallFilter) -> bytes:
    """A pipe holds the few kilobytes of a filter. Some builds of Python lack `memfd_create`."""
    read, write = os.pipe()
    with os.fdopen(read, "rb") as source:
        with os.fdopen(write, "wb") as sink:
            rules.export_bpf(sink)
        return source.read()
