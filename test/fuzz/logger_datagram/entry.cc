#include "runtime/print/datagram.h"
#include "test/fuzz/input.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  const std::string_view bytes = fuzz::text_of(data, size);
  const auto [message, answer] = print::read_datagram(bytes);
  unsigned char previous = 0;
  for (const unsigned char letter : message) {
    const bool is_control = (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f ||
                            (previous == 0xc2 && letter >= 0x80 && letter < 0xa0);
    fuzz::require(!is_control, "nothing steers the terminal");
    previous = letter;
  }
  fuzz::require(answer != print::kNotPrinted || message.empty(), "what is refused is not printed");

  const std::string_view own = bytes.substr(0, bytes.find('\0'));
  const print::Datagram sent = print::read_datagram(std::string(own) + print::user_trailer());
  fuzz::require(sent.answer == print::kPrinted && sent.message.size() == own.size(),
                "this user's text is printed whole");
  return 0;
}
