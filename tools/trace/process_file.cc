#include "tools/trace/process_file.h"

#include <algorithm>

#include "runtime/base/text.h"
#include "tools/trace/decoder.h"

namespace gasket::trace {
namespace {

constexpr std::string_view kEncodings = "usdwt";

template <typename Names>
std::size_t position_in(const Names& names, std::string_view name) {
  return std::size_t(std::find(names.begin(), names.end(), name) - names.begin());
}

class Note {
 public:
  Note(const Kind& kind, Decoder& decoder) {
    for (const Kind::Column& column : kind.columns) {
      if (column.encoding == Encoding::text) {
        texts_[column.name] = decoder.string();
      } else {
        numbers_[column.name] = decoder.value(column.encoding);
      }
    }
  }

  // A field that is absent is 0 or empty.
  std::uint64_t number(std::string_view name) { return numbers_[name]; }
  std::string_view string(std::string_view name) { return texts_[name]; }

 private:
  std::map<std::string_view, std::uint64_t> numbers_;
  std::map<std::string_view, std::string_view> texts_;
};

class ProcessReader {
 public:
  ProcessReader(const std::string& path, Catalogue& catalogue)
      : file_(path), catalogue_(catalogue) {
    process_.path = path;
  }

  Process read() && {
    check_preamble();
    try {
      find_blocks();
    } catch (const Error& error) {
      set_flaw(text("damaged: {}", error.what()));
    }
    try {
      for (const Extent& block : process_.threads[kNotesThread]) read_notes(block);
    } catch (const Error& error) {
      set_flaw(text("damaged: {}", error.what()));
    }
    process_.threads.erase(kNotesThread);
    if (!has_exited_) set_flaw("unfinished: the process crashed, was killed or is still running");
    if (process_.ranks == 0 || process_.readings.is_empty()) {
      throw_damage(process_.flaw.empty() ? "damaged: it names no rank or time" : process_.flaw);
    }
    return std::move(process_);
  }

 private:
  // The first flaw is the cause of the later ones.
  void set_flaw(const std::string& flaw) {
    if (process_.flaw.empty()) process_.flaw = flaw;
  }

  void set_truncated() { set_flaw(text("truncated at byte {}", file_.size())); }

  void check_preamble() {
    if (file_.size() == 0) throw_damage("empty: the disk may have been full");
    Preamble preamble;
    file_.read(0, &preamble, std::min(file_.size(), sizeof preamble));
    if (preamble.magic != kMagic || preamble.version == 0) throw_damage("not a GASPI trace");
    if (preamble.version > kVersion) {
      throw_damage(text("written in the newer format {}; this gaspi_trace reads format {}",
                        preamble.version, kVersion));
    }
  }

  void find_blocks() {
    std::uint64_t offset = sizeof(Preamble);
    while (offset + sizeof(BlockHeader) <= file_.size()) {
      BlockHeader header{};
      file_.read(offset, &header, sizeof header);
      if (header.size == 0) {  // space that was reserved and never used
        unused_from_ = offset;
        return;
      }
      if (header.size > kMaxBlockBytes || header.thread > kMaxThreads) {
        throw_damage(text("there is no valid block at byte {}", offset));
      }
      offset += sizeof header;
      const auto present = std::min<std::uint64_t>(header.size, file_.size() - offset);
      process_.threads[header.thread].push_back({offset, std::uint32_t(present)});
      offset += header.size;
    }
    if (offset != file_.size()) set_truncated();
  }

  void read_notes(const Extent& block) {
    std::vector<std::uint8_t> bytes(block.size);
    file_.read(block.offset, bytes.data(), bytes.size());
    for (Decoder decoder(bytes); decoder.left() > 0;) {
      const std::uint8_t tag = decoder.byte();
      if (tag == kEndOfBlockTag) return;
      if (tag == kDescriptorTag) {
        read_descriptor(decoder);
      } else if (tag < process_.kinds.size() && process_.kinds[tag] != nullptr) {
        take(process_.kinds[tag]->name, Note(*process_.kinds[tag], decoder));
      } else {
        throw_damage("a note has no descriptor");
      }
    }
  }

  void read_descriptor(Decoder& decoder) {
    const std::uint64_t tag = decoder.number();
    if (tag == kEndOfBlockTag || tag >= kDescriptorTag) throw_damage("a tag is out of range");
    Kind kind{.name = std::string(decoder.string())};
    const std::size_t role = position_in(kRoleNames, decoder.string());
    kind.role = role < kRoleNames.size() ? Role(role) : Role::other;
    const std::uint64_t columns = decoder.number();
    if (columns > kMaxFields) throw_damage("a descriptor has too many fields");
    while (kind.columns.size() < columns) {
      const std::string_view name = decoder.string();
      const auto encoding = Encoding(decoder.byte());
      if (!kEncodings.contains(char(encoding)) ||
          (encoding == Encoding::text && kind.role != Role::note)) {
        throw_damage("a field has an invalid encoding");
      }
      kind.columns.push_back({std::string(name), encoding, position_in(kFieldNames, name)});
    }
    process_.kinds.resize(std::max<std::size_t>(process_.kinds.size(), tag + 1));
    if (process_.kinds[tag] != nullptr) throw_damage("a tag is described twice");
    process_.kinds[tag] = &catalogue_.add_kind(std::move(kind));
  }

  void take(std::string_view subject, Note note) {
    if (subject == "process") {
      process_.host = note.string("host");
      process_.program = note.string("program");
      process_.job = note.string("job");
      process_.clock_identity = note.string("clock");
      process_.is_summary = note.string("mode") == "summary";
    } else if (subject == "rank") {
      if (note.number("ranks") > kMaxRanks || note.number("rank") >= note.number("ranks")) {
        throw_damage(text("rank {} of {} is out of range: the limit is {} ranks",
                          note.number("rank"), note.number("ranks"), kMaxRanks));
      }
      process_.rank = Rank(note.number("rank"));
      process_.ranks = Rank(note.number("ranks"));
    } else if (subject == "clock") {
      process_.readings.add({note.number("ticks"), note.number("steady"), note.number("wall")});
    } else if (subject == "name") {
      if (note.number("id") != process_.names.size() || process_.names.size() == kMaxNames) {
        throw_damage("a name's id is out of order or range");
      }
      process_.names.push_back(catalogue_.add_name(note.string("text")));
    } else if (subject == "stop") {
      set_flaw(text("recording stopped early: {}", note.string("reason")));
    } else if (subject == "exit") {
      has_exited_ = true;
      if (file_.size() < note.number("file_size")) set_truncated();
      if (unused_from_ < note.number("file_size")) {
        set_flaw(text("damaged: the block at byte {} is blank", unused_from_));
      }
    }
  }

  InputFile file_;
  Catalogue& catalogue_;
  Process process_;
  std::uint64_t unused_from_ = UINT64_MAX;
  bool has_exited_ = false;
};

}  // namespace

Process read_process(const std::string& path, Catalogue& catalogue) {
  return ProcessReader(path, catalogue).read();
}

}  // namespace gasket::trace
