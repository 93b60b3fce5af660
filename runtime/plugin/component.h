// What every plugin has in common. A plugin is a shared object named FRAMEWORK_NAME.so that exports
// one descriptor, `gasket_component`. It needs no symbol of the core, which passes in its services.
//
// Plugins are never unloaded, and may be called while the program's static objects are destroyed:
// keep no static object that has a destructor.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gasket {

// Raised by any change that a built plugin would not survive.
inline constexpr std::uint32_t kPluginAbiVersion = 3;

enum class LogLevel { debug, info, warning, error };

// The device fields of gaspi_config_t. A setting in the environment overrides them.
struct DevicePreferences {
  int device_index = -1;  // -1: any
  unsigned mtu = 0;       // 0: the port's
  bool require_active_port = true;
};

// Safe to call from any thread.
class Services {
 public:
  virtual void log(LogLevel level, std::string_view line) = 0;

  // A row of the core's table, by its variable's name, already checked against the row's type.
  // Unset rows give their default, which may be empty.
  virtual std::string text_setting(std::string_view name) const = 0;
  virtual std::optional<std::int64_t> number_setting(std::string_view name) const = 0;

  virtual DevicePreferences device_preferences() const = 0;

 protected:
  ~Services() = default;
};

// A component's answer to "can you work here?".
struct Offer {
  static Offer decline(std::string reason) { return {0, std::move(reason)}; }
  bool accepted() const { return priority > 0; }

  int priority = 0;        // 1 to 100, and the highest wins; 0 declines
  std::string detail;      // one line: the devices it would use, or why it declines
  bool host_only = false;  // a transport that reaches no other host
};

struct ComponentHeader {
  std::uint32_t abi_version;
  std::uint32_t size;  // of the whole descriptor, so that members can be appended
  const char* framework;
  const char* name;
  Offer (*query)(Services&);  // an Error that it throws is a reason to decline
};

// `Interface` names its framework, and the `Context` that it is opened with.
template <typename Interface>
struct Component {
  using Open = std::unique_ptr<Interface> (*)(typename Interface::Context&);

  constexpr Component(const char* name, Offer (*query)(Services&), Open open_function)
      : header{kPluginAbiVersion, sizeof(Component), Interface::kFramework, name, query},
        open(open_function) {}

  ComponentHeader header;
  Open open;  // throws Error
};

}  // namespace gasket

// At file scope: GASKET_COMPONENT(gasket::Transport, "shm", query, open);
#define GASKET_COMPONENT(Interface, name, query, open)                                   \
  extern "C" [[gnu::visibility("default")]] constinit const gasket::Component<Interface> \
  gasket_component(name, query, open)
