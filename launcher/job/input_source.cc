#include "launcher/job/input_source.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include "launcher/io/child.h"

namespace gasket::launch {

void InputSource::offer() {
  readable_ = loop_.when_readable(descriptor_, [this] {
    Bytes chunk(65536);
    const ssize_t count = peek(chunk);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    chunk.resize(std::size_t(std::max<ssize_t>(count, 0)));
    readable_ = {};
    send_(std::move(chunk));
  });
}

InputSource::Type InputSource::type() const {
  struct stat file{};
  ::fstat(descriptor_, &file);
  if (S_ISREG(file.st_mode)) return Type::file;
  if (S_ISFIFO(file.st_mode)) return Type::pipe;
  return S_ISSOCK(file.st_mode) ? Type::socket : Type::other;
}

ssize_t InputSource::peek(Bytes& chunk) const {
  switch (type()) {
    case Type::file:
      return ::pread(descriptor_, chunk.data(), chunk.size(), ::lseek(descriptor_, 0, SEEK_CUR));
    case Type::pipe: {
      const Pipe copy = Pipe::open();
      const ssize_t count =
          ::tee(descriptor_, copy.write_end.get(), chunk.size(), SPLICE_F_NONBLOCK);
      return count <= 0 ? count : ::read(copy.read_end.get(), chunk.data(), chunk.size());
    }
    case Type::socket:
      return ::recv(descriptor_, chunk.data(), chunk.size(), MSG_PEEK | MSG_DONTWAIT);
    default:
      return ::read(descriptor_, chunk.data(), chunk.size());
  }
}

// Never blocks, since another process may have taken the bytes meanwhile.
void InputSource::consume(std::size_t count) {
  if (count == 0) return;
  switch (type()) {
    case Type::file:
      ::lseek(descriptor_, off_t(count), SEEK_CUR);
      return;
    case Type::pipe:
      ::splice(descriptor_, nullptr, open_null_device().get(), nullptr, count, SPLICE_F_NONBLOCK);
      return;
    case Type::socket:
      ::recv(descriptor_, Bytes(count).data(), count, MSG_DONTWAIT);
      return;
    default:
      return;
  }
}

}  // namespace gasket::launch
