#pragma once

namespace gasket {

// False only if the program's dynamic symbols show that it has no way to read its state vector.
bool program_may_handle_failures();

}  // namespace gasket
