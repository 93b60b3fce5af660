#include "runtime/control/protocol.h"

#include <sodium.h>
#include <sys/random.h>

#include "runtime/base/text.h"

namespace gasket {

void fill_randomly(std::span<unsigned char> bytes) {
  checked(::getentropy(bytes.data(), bytes.size()), "cannot get random bytes");
}

Signature sign(const Job& job, std::string_view purpose, ByteView content) {
  static_assert(sizeof job.secret == crypto_auth_hmacsha256_KEYBYTES &&
                sizeof(Signature) == crypto_auth_hmacsha256_BYTES);
  const Bytes message = ByteWriter().put_text(purpose).put_raw(content).take();
  Signature signature;
  ::crypto_auth_hmacsha256(signature.data(), reinterpret_cast<const unsigned char*>(message.data()),
                           message.size(), job.secret.data());
  return signature;
}

Signature acceptor_signature(const Job& job, const Hello& hello, const Nonce& challenge) {
  return sign(job, "acceptor", ByteWriter().put(hello).put(challenge).view());
}

Signature dialler_signature(const Job& job, const Hello& hello, const Nonce& challenge) {
  return sign(job, "dialler", ByteWriter().put(hello).put(challenge).view());
}

bool same_signature(const Signature& one, const Signature& other) {
  return ::crypto_verify_32(one.data(), other.data()) == 0;
}

std::string local_socket_name(const Job& job, Rank rank) {
  // Names can be listed, so each differs: seeing one lets no stranger take the next.
  const Signature digest = sign(job, "socket", bytes_of(rank));
  return text("gasket-{:016x}-{}", ByteReader(bytes_of(digest)).get<std::uint64_t>(), rank);
}

}  // namespace gasket
