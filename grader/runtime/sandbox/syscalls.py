"""Which system calls a notebook may make. Any other fails as if this Linux did not have it."""

from __future__ import annotations

import errno
import os
import signal
import socket
import termios
from typing import Any

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

from ..limits import PR_SET_PDEATHSIG

TRUNCATE_ABI = 3
SIGNAL_ABI = 6

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile splice
    copy_file_range close close_range dup dup2 dup3 pipe pipe2 creat ftruncate fsync fdatasync
    flock fadvise64 stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 link
    linkat unlink unlinkat symlink symlinkat readlink readlinkat mknod mknodat umask
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy set_mempolicy
    membarrier poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait
    epoll_pwait epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    bind listen accept accept4 shutdown getsockname getpeername getsockopt setsockopt
    sendto recvfrom sendmsg recvmsg fork vfork execve execveat exit exit_group wait4 waitid
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack signalfd4 pause alarm getitimer setitimer timer_create timer_settime
    timer_gettime timer_delete nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    time times getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid
    getresuid getresgid getgroups capget getrlimit setrlimit getrusage getpriority getcpu
    getrandom uname sysinfo sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_max sched_get_priority_min
"""
# These report success and do nothing. Landlock does not cover owners, modes and times, yet
# copying a file sets them. A process that stays in the kernel's group ends with it. And libzmq
# insists on setting its threads' scheduling, by an id that could be anyone's.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setsid setpgid sched_setscheduler sched_setparam
"""
UNSUPPORTED = """
    connect fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
# Duplicating, flags, locks and pipe sizes; not owners and leases, which can signal or stall others.
FCNTLS = (*range(8), 36, 37, 38, 1030, 1031, 1032)
# Naming threads and memory; not hiding from /proc, where the grader measures, nor outliving it.
# The last reads a program's own auxiliary vector, without which Rust's coreutils abort.
PRCTLS = (3, 15, 16, 23, 0x53564D41, 0x41555856)
CLONE_NAMESPACES_OR_PARENT = 0x7E028000
SOCKET_TYPE_MASK = 0xF


def build(abi: int) -> Any:
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: Any) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    add(ALLOW, ALLOWED)
    add(ERRNO(0), IGNORED)
    # libzmq aborts on most other errors from `socket`.
    add(ERRNO(errno.EOPNOTSUPP), UNSUPPORTED)
    add(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, NE, socket.AF_UNIX))
    # Only streams: a datagram needs no `connect` to reach a socket outside.
    stream = Arg(1, MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    add(ALLOW, "socket socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    add(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_NAMESPACES_OR_PARENT, 0))
    add(ALLOW, "prlimit64 sched_setaffinity", Arg(0, EQ, 0))
    add(ALLOW, "setpriority", Arg(0, EQ, os.PRIO_PROCESS), Arg(1, EQ, 0))
    for name in IOCTLS:
        add(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    for option in PRCTLS:
        add(ALLOW, "prctl", Arg(0, EQ, option))
    # A checkpoint must end with the fork server. No other signal: that would undo it.
    add(ALLOW, "prctl", Arg(0, EQ, PR_SET_PDEATHSIG), Arg(1, EQ, signal.SIGKILL))
    for command in FCNTLS:
        add(ALLOW, "fcntl", Arg(1, EQ, command))

    if abi >= TRUNCATE_ABI:
        add(ALLOW, "open openat truncate")
    else:  # An older Landlock lets a file that is opened only for reading be emptied.
        for name, flags in (("open", 1), ("openat", 2)):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    if abi >= SIGNAL_ABI:
        add(ALLOW, "kill tkill tgkill")
    return rules


def load(rules: Any, abi: int) -> None:
    if abi < SIGNAL_ABI:  # Landlock cannot tell our processes from others, so allow only this one.
        for name in ("kill", "tgkill"):
            rules.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
            rules.add_rule(ERRNO(errno.ESRCH), name, Arg(0, NE, os.getpid()))
    rules.load()
