#include "launcher/agent/plan.h"

namespace gasket::launch {
namespace {

void put_words(ByteWriter& writer, const Words& words) {
  writer.put(std::uint32_t(words.size()));
  for (const std::string& word : words) writer.put_text(word);
}

Words get_words(ByteReader& reader) {
  Words words;
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    words.push_back(reader.get_text());
  }
  return words;
}

constexpr Words Plan::* kWordLists[] = {&Plan::environment, &Plan::settings, &Plan::ssh_command};

}  // namespace

Bytes Plan::encode() const {
  ByteWriter writer;
  placement.encode(writer);
  writer.put(std::uint32_t(commands.size()));
  for (const auto& [rank, command] : commands) put_words(writer.put(rank), command);
  for (const auto list : kWordLists) put_words(writer, this->*list);
  writer.put(std::uint8_t(limits.has_value()));
  if (limits) writer.put(*limits);
  return writer.put_text(directory).put_text(agent_program).put(options).take();
}

Plan Plan::decode(ByteReader& reader) {
  Plan plan;
  plan.placement = Placement::decode(reader);
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    const auto rank = reader.get<Rank>();
    plan.commands[rank] = get_words(reader);
  }
  for (const auto list : kWordLists) plan.*list = get_words(reader);
  if (reader.get<std::uint8_t>() != 0) plan.limits = reader.get<ProcessLimits>();
  plan.directory = reader.get_text();
  plan.agent_program = reader.get_text();
  plan.options = reader.get<Options>();
  return plan;
}

}  // namespace gasket::launch
