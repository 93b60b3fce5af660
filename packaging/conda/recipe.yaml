# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir FOLDER
package:
  name: gasket
  version: "0.1.0"

source:
  path: ../..

build:
  script:
    - export CPATH=$PREFIX/include LIBRARY_PATH=$PREFIX/lib PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig:$PREFIX/share/pkgconfig
    # A link to MPI would choose one for the whole environment, and only ARMCI needs it.
    - ./install.sh -p "$PREFIX" --with fabric,ibverbs,rdmacm,scotch --without gfortran,openmpi,otf2,pmix
    # conda's tools look in lib.
    - mkdir -p "$PREFIX/lib/pkgconfig"
    - ln -rs "$PREFIX"/lib64/*.so* "$PREFIX/lib/"
    - cp "$PREFIX"/lib64/pkgconfig/*.pc "$PREFIX/lib/pkgconfig/"

requirements:
  build:
    - bazel 7.*
    - binutils
    - gxx_linux-64 16.*
    - pkg-config
    - sysroot_linux-64 2.28.*
  host:
    - cli11
    - libfabric ==1.22.0 *_2
    - libhwloc 2.11.1.*
    - libiconv
    - libscotch
    - libsodium
    - nlohmann_json
    - rdma-core
    - spdlog
  run:
    - libfabric
    - libscotch
  ignore_run_exports:
    from_package:
      - spdlog

tests:
  - files:
      source:
        - examples/example.h
        - examples/ring.c
    requirements:
      run:
        - gcc
        - pkg-config
    script:
      - gcc -I. examples/ring.c $(pkg-config --cflags --libs GPI2) -o ring
      - gaspi_run -n 3 --transport shm ./ring
      - gaspi_run -n 3 --transport ofi ./ring

about:
  summary: GASPI runtime that replaces GPI-2
