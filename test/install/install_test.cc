// Installs the built tree, and uses it as people do: from a shell, with the system's compilers.
#include <gmock/gmock.h>

#include <filesystem>

#include "test/support/files.h"
#include "test/support/process.h"

namespace gasket::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kTwoRanks = "2 ranks, 1 barrier\n2 ranks, 1 barrier\n";

class Installed : public testing::Test {
 protected:
  void SetUp() override {
    output_of(R"("$SOURCE/packaging/install-tree" "$SOURCE/prefix" "$PREFIX")");
  }

  // Runs in a scratch folder. $PREFIX has a space in it; `flags` asks pkg-config and sets $FLAGS.
  Outcome shell(const std::string& script) const {
    const std::string source = std::filesystem::current_path();
    const std::string prelude = R"sh(
        flags() { eval "FLAGS=($(PKG_CONFIG_PATH="$PREFIX/lib64/pkgconfig" pkg-config "$@"))"; }
        )sh";
    return run({.arguments = {"bash", "-euo", "pipefail", "-c", prelude + script},
                .environment = {{"SOURCE", source},
                                {"HERE", source + "/test/install"},
                                {"PREFIX", folder_.path() + "/my gasket"}},
                .directory = folder_.path(),
                .limit = std::chrono::seconds(280)});
  }

  std::string output_of(const std::string& script) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    return outcome.out;
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Installed, TheFirstProgramOfTheManualPrintsWhatThePageShows) {
  EXPECT_THAT(output_of(R"sh(
      block() {
        awk -v wanted="$1" '/^```/ {++fences; next} fences == 2 * wanted - 1' \
          "$SOURCE/docs/getting-started.md"
      }
      ln -s "$PREFIX" gasket-install
      block 2 >first.c
      HOME=$PWD bash -eo pipefail <(block 3) >printed
      block 4 | diff - printed >&2 && cat printed)sh"),
              HasSubstr("rank 0 got"));
}

TEST_F(Installed, EachHeaderCompilesAloneAsC99AndCpp11) {
  EXPECT_EQ(output_of(R"(
      cd "$PREFIX/include"
      ls GASPI{,_types,_Ext,_Threads}.h PGASPI.h GPI2_VERSION.h >/dev/null
      for header in *.h; do
        for language in 'gcc -xc -std=c99' 'g++ -xc++ -std=c++11'; do
          printf '#include <%s>\nint used;\n' "$header" |
            $language -I. -pedantic -Wall -Wextra -Werror -fsyntax-only - 2>&1
        done
      done)"),
            "");
}

TEST_F(Installed, LibrariesExportThePublicNamesAndNothingElse) {
  EXPECT_EQ(output_of(R"sh(
      cd "$PREFIX/lib64"
      names() { nm --defined-only --extern-only "$@" | awk 'NF == 3 {print $2, $3}' | sort; }
      expected=$(names -D libGPI2.so)
      grep -vE ' p?gaspix?_' <<<"$expected" || true
      for name in libGPI2{,-dbg,-stats}; do
        diff <(names -D $name.so) - <<<"$expected"
        diff <(names $name-objects.a) - <<<"$expected"
        objdump -p $name.so | awk -v name=$name '
          $1 == "SONAME" && $2 != name ".so.0" || $1 == "NEEDED" && /verbs|rdma|fabric|pmix|mpi|spdlog|fmt/'
      done
      for call in $(cat ../include/GASPI{,_Ext,X}.h | grep -oP '^\w+ \Kgaspix?_\w+(?=\()'); do
        grep -qx "W $call" <<<"$expected" || echo "$call is not weak"
        grep -qx "T p$call" <<<"$expected" || echo "$call has no twin"
      done)sh"),
            "");
}

TEST_F(Installed, EachFortranModuleHasEveryCallOfItsHeader) {
  EXPECT_EQ(output_of(R"sh(
      cd "$PREFIX/include"
      for header in GASPI{,_Ext,X,X_Cart}.h; do
        calls=$(grep -oP '^\w+ \Kgaspix?_\w+(?=\()' $header)
        module=${header%.h}
        for call in $calls; do
          grep -qE "(function|subroutine) $call\(" ${module%_Cart}.f90 || echo "$call is missing"
        done
      done)sh"),
            "");
}

TEST_F(Installed, FlavoursDifferInWhatTheySay) {
  const auto run_with = [&](const std::string& library) {
    Outcome outcome = shell(R"(
        gcc "$HERE/profiled.c" -I"$PREFIX/include" -L"$PREFIX/lib64" -l)" +
                            library + R"(
        LD_LIBRARY_PATH=$PREFIX/lib64 "$PREFIX/bin/gaspi_run" -n 2 ./a.out)");
    EXPECT_EQ(outcome.status, 0) << outcome.describe();
    return outcome;
  };
  const Outcome plain = run_with("GPI2");
  EXPECT_EQ(plain.out + plain.err, kTwoRanks);
  const Outcome debug = run_with("GPI2-dbg");
  EXPECT_EQ(debug.out, kTwoRanks);
  EXPECT_THAT(debug.err, HasSubstr("gaspi_write"));
  const Outcome statistics = run_with("GPI2-stats");
  EXPECT_THAT(statistics.out, HasSubstr("rank 1: reductions = 1"));
  EXPECT_EQ(statistics.err, "");
}

TEST_F(Installed, PkgConfigServesAMovedTree) {
  EXPECT_EQ(output_of(R"(
      mv "$PREFIX" "moved tree" && PREFIX="$PWD/moved tree"
      flags --modversion GPI2 && echo "$FLAGS"
      flags --cflags --libs GPI2
      gcc "$HERE/profiled.c" "${FLAGS[@]}" -o shared
      "$PREFIX/bin/gaspi_run" -n 2 ./shared

      rm "$PREFIX"/lib64/libGPI2.so
      flags --static --cflags --libs GPI2
      gcc "$HERE/profiled.c" "${FLAGS[@]}" -o static
      objdump -p static | grep 'NEEDED.*GPI2' || true
      GASPI_TRANSPORT=shm ./static)"),
            std::string("1.6.0\n") + kTwoRanks + "1 ranks, 1 barrier\n");
}

TEST_F(Installed, StaticProgramNeedsNoOtherLibraryAndNoSearchPath) {
  EXPECT_EQ(output_of(R"(
      gcc "$HERE/profiled.c" -I"$PREFIX/include" "$PREFIX/lib64/libGPI2.a"
      GASPI_TRANSPORT=ofi "$PREFIX/bin/gaspi_run" -n 2 env -u LD_LIBRARY_PATH ./a.out)"),
            kTwoRanks);
}

TEST_F(Installed, ProgramWithAddressSanitizerIsTracedAndEndsWithoutAReport) {
  EXPECT_EQ(output_of(R"(
      flags --cflags --libs GPI2
      gcc -fsanitize=address "$HERE/profiled.c" "${FLAGS[@]}"
      "$PREFIX/bin/gaspi_run" -n 2 --transport ofi --trace traced ./a.out
      ls traced | wc -l)"),
            std::string(kTwoRanks) + "2\n");
}

TEST_F(Installed, ModuleFileServesAMovedTreeThroughALink) {
  if (shell("command -v modulecmd").status != 0) GTEST_SKIP() << "modulecmd is not installed";
  EXPECT_EQ(output_of(R"sh(
      mv "$PREFIX" moved && mkdir site && ln -s "$PWD/moved/share/modulefiles/gasket" site/
      eval "$(MODULEPATH=$PWD/site modulecmd bash load gasket)"
      gcc "$HERE/profiled.c" -lGPI2
      gaspi_run -n 2 ./a.out)sh"),
            kTwoRanks);
}

TEST_F(Installed, CMakeFindsThePackage) {
  EXPECT_EQ(output_of(R"(
      cmake -S "$HERE" -B . -DCMAKE_PREFIX_PATH="$PREFIX" >&2 && cmake --build . >&2
      for program in shared static; do "$PREFIX/bin/gaspi_run" -n 2 ./$program; done)"),
            std::string(kTwoRanks) + kTwoRanks);
}

TEST_F(Installed, ProgramKeepsItsOwnSpdlog) {
  const Outcome outcome = shell(R"(
      g++ -c "$HERE/own_spdlog.cc" -I"$PREFIX/include" $(pkg-config --cflags spdlog)
      flags --static --libs GPI2 spdlog
      g++ own_spdlog.o "${FLAGS[@]}" -o shared
      g++ own_spdlog.o "${FLAGS[@]/#-lGPI2/-l:libGPI2.a}" -o static
      for program in shared static; do
        GASPI_LOG_LEVEL=debug "$PREFIX/bin/gaspi_run" -n 2 ./$program
      done)");
  EXPECT_EQ(outcome.status, 0) << outcome.describe();
  EXPECT_EQ(outcome.out, "mine: 000\nmine: 000\nmine: 000\nmine: 000\n");
  EXPECT_THAT(outcome.err, HasSubstr("shm"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("mine:")));
}

TEST_F(Installed, PluginBuildsFromTheInstalledFilesAlone) {
  EXPECT_THAT(output_of(R"(
      flags --cflags --libs gasket-plugin
      g++ -shared -Wl,-z,defs "$HERE/outside_plugin.cc" "${FLAGS[@]}" -o transport_outside.so
      GASPI_PLUGIN_PATH=$PWD "$PREFIX/bin/gaspi_info")"),
              HasSubstr("cannot open adapter 7"));
}

TEST_F(Installed, EachCommandRunsAndHasAManualPage) {
  EXPECT_EQ(output_of(R"(
      cd "$PREFIX/bin"
      ./gaspi_run --version | grep -q Gasket
      for command in *; do
        "./$command" --help >/dev/null
        [[ -s ../share/man/man1/$command.1 ]] || echo "$command has no manual page"
      done)"),
            "");
}

TEST_F(Installed, DebianPackageHoldsAWorkingTree) {
  if (shell("hash dpkg-shlibdeps doxygen").status != 0) {
    GTEST_SKIP() << "dpkg-dev or doxygen is not installed";
  }
  EXPECT_EQ(output_of(R"(
      "$SOURCE/packaging/make-deb" "$SOURCE/prefix" . >&2
      dpkg-deb --field gasket_*.deb Depends | grep -oE 'libstdc\+\+6|mpi|trace-format|verbs|pmix'
      dpkg-deb --extract gasket_*.deb root && PREFIX=$PWD/root/opt/GPI2
      test -s "$PREFIX/share/doc/gasket/html/index.html"
      readlink root/usr/bin/gaspi_run
      flags --cflags --libs GPI2
      gcc "$HERE/profiled.c" "${FLAGS[@]}"
      "$PREFIX/bin/gaspi_run" -n 2 ./a.out)"),
            std::string("libstdc++6\n/opt/GPI2/bin/gaspi_run\n") + kTwoRanks);
}

TEST_F(Installed, InstallScriptRefusesBadArgumentsBeforeItBuilds) {
  for (const auto& [arguments, message] :
       {std::pair{"--with-ethernet", "unknown argument"},
        {"-p", "the prefix is missing"},
        {"--without=", "--without needs a library"},
        {"-p \"$PREFIX/include/GASPI.h/x\"", "cannot write to"}}) {
    const Outcome outcome = shell(std::string("\"$SOURCE/install.sh\" ") + arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace gasket::test
