#include "api/flavour.h"

const gasket::Flavour gasket::kFlavour{GASKET_LOGS_REFUSALS, GASKET_PRINTS_COUNTERS};
