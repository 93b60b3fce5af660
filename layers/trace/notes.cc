#include "layers/trace/notes.h"

#include <algorithm>
#include <vector>

namespace gasket::trace {
namespace {

void append_number(std::string& record, std::uint64_t value) {
  std::array<std::uint8_t, kMaxNumberBytes> code{};
  record.append(code.data(), put_number(code.data(), value));
}

void append_text(std::string& record, std::string_view value) {
  value = value.substr(0, kMaxTextBytes);
  append_number(record, value.size());
  record += value;
}

}  // namespace

std::uint8_t Notes::describe(std::string_view name, Role role,
                             std::span<const FieldDescriptor> fields) {
  if (const auto known = tags_.find(name); known != tags_.end()) return known->second;
  const auto tag = std::uint8_t(tags_.size() + 1);
  std::string record;
  append_number(record, tag);
  append_text(record, name);
  append_text(record, name_of(role));
  append_number(record, fields.size());
  for (const FieldDescriptor& field : fields) {
    append_text(record, field.name);
    record += char(field.encoding);
  }
  write_record(kDescriptorTag, record);
  tags_.emplace(name, tag);
  return tag;
}

void Notes::write(std::string_view name, std::initializer_list<NoteField> fields) {
  std::vector<FieldDescriptor> descriptors;
  std::string record;
  for (const NoteField& field : fields) {
    descriptors.push_back(field.descriptor);
    if (field.descriptor.encoding == Encoding::text) {
      append_text(record, field.text);
    } else {
      append_number(record, field.number);
    }
  }
  write_record(describe(name, Role::note, descriptors), record);
}

std::uint64_t Notes::name_id(std::string_view name) {
  name = name.substr(0, kMaxTextBytes);
  if (const auto known = name_ids_.find(name); known != name_ids_.end()) return known->second;
  const std::uint64_t id = name_ids_.size() + 1;
  if (id == kMaxNames) return 0;
  write("name", {{"id", id}, {"text", name}});
  name_ids_.emplace(name, id);
  return id;
}

void Notes::write_record(std::uint8_t tag, const std::string& fields) {
  std::uint8_t* const out = writer_.begin_record(1 + fields.size());
  writer_.end_record(tag, std::copy(fields.begin(), fields.end(), out));
}

}  // namespace gasket::trace
