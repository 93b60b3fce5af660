#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gasket::topology {

// The words of a line, whatever a person, a script or a spreadsheet has put between them.
std::vector<std::string> words_of(std::string line);

// Where the host and the coordinates stand in the rows of a table. By default, in that order.
class TableColumns {
 public:
  // From a line such as "rack,z,y,x,host"; nothing for any other line. Throws Error.
  static std::optional<TableColumns> named_by(std::string_view line, std::size_t axes);

  // The host, then its coordinates from x on. Throws Error.
  std::vector<std::string> pick(std::string_view row) const;

 private:
  std::vector<std::string> cells_of(std::string_view line) const;

  // Only a table with other columns needs one, since those may be empty or have spaces.
  std::optional<char> separator_;
  std::size_t count_ = 0;
  std::vector<std::size_t> wanted_;
};

}  // namespace gasket::topology
