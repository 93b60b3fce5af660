#include "runtime/queue/receiver.h"

#include "runtime/memory/copy.h"

namespace gasket {
namespace {

void notify(const Segment& segment, Notice notice) {
  if (notice && notice.id < segment.notification_count()) notice.store_in(segment.notifications());
}

}  // namespace

void Receiver::completed(Cookie cookie, bool succeeded, std::uint64_t old_value) {
  remote_order::acquire();
  static_cast<Request*>(cookie)->complete(succeeded, old_value);
}

bool Receiver::received(Rank sender, ByteView message) {
  remote_order::acquire();
  bool urgent = false;
  for (ByteReader reader(message); !reader.rest().empty();) {
    const auto header = reader.get<RecordHeader>();
    const ByteReader body(reader.get_raw(header.body_size));
    urgent |= header.is_urgent();
    if (header.type <= RecordType::answer) {
      handle(sender, header, body);
    } else {
      handlers_.at(std::size_t(header.type))(sender, header.argument, body);
    }
    const std::size_t padding = round_up(header.body_size, kRecordAlignment) - header.body_size;
    reader.get_raw(std::min(padding, reader.rest().size()));
  }
  return urgent;
}

void Receiver::received_immediate(std::uint64_t immediate) {
  const ImmediateFormat format(routes_.network().capabilities.immediate_bits);
  const ReadSection section;
  if (const Segment* segment = segments_.find(format.segment(immediate))) {
    notify(*segment, format.notice(immediate));
  }
}

void Receiver::handle(Rank sender, const RecordHeader& header, ByteReader body) {
  const auto answer = [&](const AnswerRecord& record, bool must_arrive) {
    messenger_.send_record(sender, bytes_of(Record(record, 0, header.argument)), {}, must_arrive);
  };
  switch (header.type) {
    case RecordType::write:
      return write(body);
    case RecordType::read:
      return messenger_.send_after_poll(sender, read(sender, body.get<ReadRecord>()), {},
                                        header.argument);
    case RecordType::atomic: {
      // The program may see the result and leave at once; gaspi_proc_term waits for this section.
      const ReadSection section;
      return answer(apply(body.get<AtomicRecord>()), true);
    }
    case RecordType::question:
      return answer({body.get<QuestionRecord>().question, 1, 0}, false);
    default:
      return queues_.lane(header.argument).take_answer(sender, body.get<AnswerRecord>());
  }
}

// What names a deleted segment is dropped.
void Receiver::write(ByteReader body) const {
  const auto record = body.get<WriteRecord>();
  const ByteView data = body.rest();
  const ReadSection section;
  const Segment* segment = segments_.find(record.segment);
  if (segment == nullptr || !fits(record.offset, data.size(), segment->size())) return;
  copy_in_order(segment->data() + record.offset, data.data(), data.size());
  notify(*segment, record.notice);
}

AnswerRecord Receiver::read(Rank sender, const ReadRecord& record) {
  const ReadSection section;
  const Segment* segment = segments_.find(record.source);
  if (segment == nullptr || !fits(record.source_offset, record.size, segment->size())) {
    return {record.question, 0, 0};
  }
  const ByteView data(segment->data() + record.source_offset, record.size);
  if (data.size() <= messenger_.max_payload<WriteRecord>(sender)) {
    messenger_.send_after_poll(sender, WriteRecord{record.target, record.target_offset, {}}, data);
  } else {
    messenger_.write(sender, record.target, record.target_offset, data, {});
  }
  return {record.question, 1, 0};
}

AnswerRecord Receiver::apply(const AtomicRecord& record) const {
  const Segment* segment = segments_.find(record.operation.segment);
  if (segment == nullptr || !fits(record.operation.offset, 8, segment->size()) ||
      (segment->descriptor().misalignment + record.operation.offset) % 8 != 0) {
    return {record.question, 0, 0};
  }
  return {record.question, 1, record.operation.apply(segment->data())};
}

}  // namespace gasket
