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

constexpr Words Plan::*kWordLists[] = {&Plan::command, &Plan::first_command, &Plan::environment,
                                       &Plan::settings, &Plan::ssh_command};

}  // namespace

Bytes Plan::encode() const {
  ByteWriter writer;
  put_words(writer, placement.hosts());
  writer.put(placement.size());
  for (Rank rank = 0; rank < placement.size(); ++rank) writer.put(placement.host_of(rank));
  for (const auto list : kWordLists) put_words(writer, this->*list);
  return writer.put_text(directory).put_text(agent_program).put(options).take();
}

Plan Plan::decode(ByteReader& reader) {
  Plan plan;
  const Words hosts = get_words(reader);
  for (auto left = reader.get<Rank>(); left > 0; --left) {
    plan.placement.add(hosts.at(reader.get<HostIndex>()));
  }
  for (const auto list : kWordLists) plan.*list = get_words(reader);
  plan.directory = reader.get_text();
  plan.agent_program = reader.get_text();
  plan.options = reader.get<Options>();
  return plan;
}

}  // namespace gasket::launch
