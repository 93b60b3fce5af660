#include "launcher/program_file.h"

#include <algorithm>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/hostfile/line_reader.h"

namespace gasket::launch {
namespace {

using Words = std::vector<std::string>;

// The commands of all ranks travel to every host.
constexpr std::size_t kMaxCommandBytes = std::size_t(64) << 20;

constexpr std::string_view kBlanks = " \t";

[[noreturn]] void refuse_line(const std::string& cause) { throw Error(Status::bad_config, cause); }

// Splits as a shell would, with its quotes, backslashes and comments. Outside single quotes, %t is
// the rank and %o its place among the ranks of the line.
Words split_command(std::string_view line, Rank rank, std::size_t offset) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    if (letter == '\0') refuse_line("the line has a null character");
    if (quote == 0 && kBlanks.contains(letter)) {
      in_word = false;
      continue;
    }
    if (!in_word && letter == '#') break;
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote != '\'' && letter == '%' && (next == 't' || next == 'o')) {
      words.back() += std::to_string(line[++at] == 't' ? rank : offset);
    } else if (letter == '\\' && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      if (next == '\0') refuse_line("the line ends with a backslash; put the command on one line");
      words.back() += line[++at];
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) refuse_line(text("a {} has no partner", quote));
  if (words.empty() || words.front().empty()) refuse_line("no program follows the ranks");
  return words;
}

// Takes a list such as `0,2-5` off the front of `line`. Spaces may follow its commas.
std::string_view take_rank_list(std::string_view& line) {
  std::size_t end = std::min(line.find_first_of(kBlanks), line.size());
  while (end < line.size() && line[end - 1] == ',') {
    end = std::min(line.find_first_of(kBlanks, line.find_first_not_of(kBlanks, end)), line.size());
  }
  const std::string_view list = line.substr(0, end);
  line.remove_prefix(end);
  return list;
}

class ProgramTable {
 public:
  explicit ProgramTable(Rank ranks) : commands_(ranks) {}

  void take_line(std::string_view line) {
    if (has_default_) refuse_line("the line with * must be the last");
    const std::string_view list = take_rank_list(line);
    offset_ = 0;
    if (list == "*") return assign_the_rest(line);
    const Words ranges = split(list, ',');
    if (ranges.empty()) refuse_list(list);
    for (const std::string& range : ranges) {
      const std::size_t dash = range.find('-');
      const auto first = whole_number(range.substr(0, dash));
      const auto last = dash == std::string::npos ? first : whole_number(range.substr(dash + 1));
      if (!first || !last || *last < *first) refuse_list(list);
      if (*last >= commands_.size()) {
        refuse_line(text("there is no rank {} in a job of {}", *last, commands_.size()));
      }
      for (Rank rank = *first; rank <= *last; ++rank) assign(rank, line);
    }
  }

  std::vector<Words> take() { return std::move(commands_); }

 private:
  [[noreturn]] static void refuse_list(std::string_view list) {
    refuse_line(text("{} is not a list of ranks, such as 0 or 1-3,5 or *", quoted_excerpt(list)));
  }

  void assign_the_rest(std::string_view command) {
    has_default_ = true;
    for (Rank rank = 0; rank < commands_.size(); ++rank) {
      if (commands_[rank].empty()) assign(rank, command);
    }
  }

  void assign(Rank rank, std::string_view command) {
    if (!commands_[rank].empty()) refuse_line(text("rank {} has a program already", rank));
    bytes_ += command.size();
    if (bytes_ > kMaxCommandBytes) {
      refuse_line(text("the ranks' commands add up to more than {} MiB", kMaxCommandBytes >> 20));
    }
    commands_[rank] = split_command(command, rank, offset_++);
  }

  std::vector<Words> commands_;
  std::size_t offset_ = 0;
  std::size_t bytes_ = 0;
  bool has_default_ = false;
};

}  // namespace

std::vector<Words> read_program_file(const std::string& path, Rank ranks) {
  ProgramTable table(ranks);
  read_lines(path, [&](std::string_view line, std::size_t) { table.take_line(trim(line)); },
             {.trailing_comments = true, .tabs = true});
  std::vector<Words> commands = table.take();
  if (const auto idle = std::ranges::find(commands, Words{}); idle != commands.end()) {
    refuse_line(text("{} has no program for rank {}; a last line with * gives one to all the rest",
                     path, idle - commands.begin()));
  }
  return commands;
}

}  // namespace gasket::launch
