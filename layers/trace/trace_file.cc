#include "layers/trace/trace_file.h"

#include <sys/mman.h>

#include <algorithm>
#include <filesystem>

#include "layers/trace/format.h"
#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace gasket::trace {
namespace {

// Blocks grow with the thread's output, so that little of a file is padding.
constexpr std::size_t kSmallestBlock = 8 << 10;
constexpr std::size_t kLargestBlock = 512 << 10;
static_assert(kLargestBlock <= kMaxBlockBytes);

// Returns an errno value. Asks about `ulimit -f` first, since passing it raises SIGXFSZ.
int reserve_space(int file, std::uint64_t offset, std::size_t size) {
  if (offset + size > file_size_limit()) return EFBIG;
  int code = EINTR;
  while (code == EINTR) code = ::posix_fallocate(file, off_t(offset), off_t(size));
  return code;
}

}  // namespace

TraceFile::TraceFile(const std::string& folder, const std::string& stem) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) throw_system_error("cannot create " + folder, problem.value());

  // Absolute, because the program may change its directory. Containers repeat process ids.
  const std::string prefix = std::filesystem::absolute(folder) / stem;
  for (unsigned attempt = 0;; ++attempt) {
    path_ = text("{}{}{}", prefix, attempt == 0 ? "" : text("-{}", attempt), kFileSuffix);
    const FileDescriptor file =
        FileDescriptor::adopt(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file) return;
    if (const int code = errno; code != EEXIST) throw_system_error("cannot write " + path_, code);
  }
}

Block TraceFile::append_block(std::uint32_t thread, std::size_t size) {
  const std::lock_guard lock(mutex_);
  const FileDescriptor file = FileDescriptor::adopt(::open(path_.c_str(), O_RDWR | O_CLOEXEC));
  if (const int code = file ? reserve_space(file.get(), size_, size) : errno; code != 0) {
    throw_system_error("cannot extend " + path_, code);
  }
  Mapping mapping = Mapping::shared(file.get(), size, size_);
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack
  // Where a file system cannot keep its promise of space, this fails and a store would crash.
  if (::madvise(mapping.data(), size, kPopulateWrite) != 0 && errno == EFAULT) {
    throw_system_error("cannot extend " + path_, ENOSPC);
  }

  std::span room(reinterpret_cast<std::uint8_t*>(mapping.data()), size);
  const auto put = [&room](const auto& header) {
    std::memcpy(room.data(), &header, sizeof header);
    room = room.subspan(sizeof header);
  };
  if (size_ == 0) put(Preamble());
  put(BlockHeader{std::uint32_t(room.size() - sizeof(BlockHeader)), thread});
  size_ += size;
  return {std::move(mapping), room};
}

void BlockWriter::take_block(std::size_t record_size) {
  const std::size_t needed = record_size + sizeof(Preamble) + sizeof(BlockHeader);
  const std::size_t wanted = std::clamp(written_ / 4, kSmallestBlock, kLargestBlock);
  Block block = file_.append_block(thread_, round_up(std::max(needed, wanted), page_size()));
  written_ += block.room.size();
  if (!keeps_blocks_ && mappings_.size() > 1) mappings_.pop_back();
  mappings_.push_back(std::move(block.mapping));
  next_ = block.room.data();
  end_ = next_ + block.room.size();
}

}  // namespace gasket::trace
