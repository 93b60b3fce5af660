/* ARMCI's users expect the armci_msg_ calls under this name. */
#include "armci.h"
