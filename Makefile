# Thin over Bazel. A target that needs Debian packages installs the missing ones first.
BAZEL ?= bazel
BAZEL_FLAGS ?=
TESTS ?= //...
FUZZ_SECONDS ?= 60
export BAZEL

BUILD_COMMAND = $(BAZEL) build $(BAZEL_FLAGS)
HEAT = bazel-bin/prefix/bin/gaspi_run -n 4 bazel-bin/examples/heat

.NOTPARALLEL:
.PHONY: all gpi run check sanitize sanitize-all fuzz aarch64 libfabric2 tests examples docs lint deb dist clean

all:
	@build/install-packages run build test
	$(BUILD_COMMAND) //...

# The installed tree, as bazel-bin/prefix.
gpi:
	@build/install-packages run build
	$(BUILD_COMMAND) //:tree

run:
	@build/install-packages run
	$(BUILD_COMMAND) //examples:heat //:prefix/bin/gaspi_run //:plugins
	GASPI_TRANSPORT=shm $(HEAT)
	GASPI_TRANSPORT=ofi GASPI_OFI_PROVIDER=sockets $(HEAT)

check:
	@build/install-packages run build test
	@build/check $(BAZEL_FLAGS) $(TESTS)

# Under the sanitizers: the part that CI runs, or the whole conformance suite and all layers.
sanitize: SANITIZED = //test/sanitizers:quick
sanitize-all: SANITIZED = //test/sanitizers:reports_test //test/conformance/... //layers/...
sanitize sanitize-all:
	@build/install-packages run build test
	@status=0; for config in asan_ubsan tsan; do \
	  build/check $(BAZEL_FLAGS) --config=$$config --symlink_prefix=/ $(SANITIZED) || status=1; \
	done; exit $$status

fuzz:
	@build/install-packages run build fuzz
	test/fuzz/run $(FUZZ_SECONDS)

aarch64:
	@build/install-packages run aarch64
	build/aarch64 $(BAZEL_FLAGS)

libfabric2:
	@build/install-packages run build test
	build/libfabric2 $(BAZEL_FLAGS)

tests:
	@build/install-packages run build test
	$(BUILD_COMMAND) --build_tests_only $(TESTS)

examples:
	@build/install-packages run build test
	$(BUILD_COMMAND) //examples/...

docs:
	@build/install-packages docs
	packaging/make-reference out/docs

lint:
	@build/install-packages run build test lint
	build/lint

deb: gpi
	packaging/make-deb bazel-bin/prefix out

# The release tarball, of the committed sources.
dist:
	packaging/make-tarball out

clean:
	rm -rf out
	if command -v $(BAZEL) >/dev/null; then $(BAZEL) clean; fi
