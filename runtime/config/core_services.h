#pragma once

#include <unistd.h>

#include "runtime/config/log.h"
#include "runtime/config/settings.h"
#include "runtime/plugin/component.h"

namespace gasket {

// The log and this process's settings, as plugins get them.
class CoreServices final : public Services {
 public:
  explicit CoreServices(DevicePreferences preferences = {})
      : settings_(environ), preferences_(preferences) {
    log::set_level(settings_.text("GASPI_LOG_LEVEL"));
  }

  const Settings& settings() const { return settings_; }

  void log(LogLevel level, std::string_view line) override { log::write(level, line); }
  std::string text_setting(std::string_view name) const override { return settings_.text(name); }
  std::optional<std::int64_t> number_setting(std::string_view name) const override {
    return settings_.number(name);
  }
  DevicePreferences device_preferences() const override { return preferences_; }

 private:
  Settings settings_;
  DevicePreferences preferences_;
};

}  // namespace gasket
