{
  global: gaspi_*; gaspix_*; MPI_*; extern "C++" { gasket::trace::*; };
  local: *;
};
