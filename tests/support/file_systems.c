// Makes a local disk behave like another file system, through LD_PRELOAD.
//
//   SYNC_ERRNO=N   fsync and fdatasync fail with that error.
//   NO_CHMOD       fchmod is refused, as on many SMB shares.
//   NFS_LOCKS      An exclusive lock needs a descriptor that is open for writing.
//   NOT_OURS=END   A file whose name ends so belongs to another user: it can only be read.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int fail(int error) {
    errno = error;
    return -1;
}

static int is_not_ours(const char *path) {
    const char *end = getenv("NOT_OURS");
    return end && strlen(path) >= strlen(end) && !strcmp(path + strlen(path) - strlen(end), end);
}

int fsync(int file) {
    return getenv("SYNC_ERRNO") ? fail(atoi(getenv("SYNC_ERRNO"))) : REAL(fsync)(file);
}

int fdatasync(int file) {
    return fsync(file);
}

int fchmod(int file, mode_t mode) {
    return getenv("NO_CHMOD") ? fail(EPERM) : REAL(fchmod)(file, mode);
}

int flock(int file, int operation) {
    int is_read_only = (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (getenv("NFS_LOCKS") && (operation & LOCK_EX) && is_read_only) {
        return fail(EBADF);
    }
    return REAL(flock)(file, operation);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if (is_not_ours(path) && (flags & O_ACCMODE) != O_RDONLY) {
        return fail(flags & O_EXCL ? EEXIST : EACCES);
    }
    return REAL(open64)(path, flags, mode);
}

int unlink(const char *path) {
    return is_not_ours(path) ? fail(EPERM) : REAL(unlink)(path);
}
