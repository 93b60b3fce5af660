// deny_cross_memory PROGRAM ARGUMENTS...: runs a program as containers do, with the kernel
// refusing cross-memory attach.
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "test/support/seccomp.h"

int main(int /*argc*/, char** argv) {
  using gasket::test::deny_system_call;
  if (!deny_system_call(SYS_process_vm_readv) || !deny_system_call(SYS_process_vm_writev) ||
      ::process_vm_readv(::getpid(), nullptr, 0, nullptr, 0, 0) == 0) {
    std::perror("cannot deny cross-memory attach");
    return 1;
  }
  ::execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}
