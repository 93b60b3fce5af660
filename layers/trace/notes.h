#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "layers/trace/format.h"
#include "layers/trace/trace_file.h"

namespace gasket::trace {

struct FieldDescriptor {
  std::string_view name;
  Encoding encoding;
};

struct NoteField {
  NoteField(std::string_view name, std::uint64_t number)
      : descriptor{name, Encoding::number}, number(number) {}
  NoteField(std::string_view name, std::string_view text)
      : descriptor{name, Encoding::text}, text(text) {}

  FieldDescriptor descriptor;
  std::uint64_t number = 0;
  std::string_view text;
};

// Writes descriptors, and the records about the process as a whole. For one thread at a time.
class Notes {
 public:
  explicit Notes(TraceFile& file) : writer_(file, kNotesThread, false) {}

  // Returns the tag of the records called `name`, and describes them if they are new.
  std::uint8_t describe(std::string_view name, Role role, std::span<const FieldDescriptor> fields);

  void write(std::string_view name, std::initializer_list<NoteField> fields);

  // Returns the id of a file's or region's name. Once there are too many, new ones share 0.
  std::uint64_t name_id(std::string_view name);

 private:
  void write_record(std::uint8_t tag, const std::string& fields);

  BlockWriter writer_;
  std::map<std::string, std::uint8_t, std::less<>> tags_;
  std::map<std::string, std::uint64_t, std::less<>> name_ids_;
};

}  // namespace gasket::trace
