# Packs the portable tarball, since no RPM distribution has Bazel. packaging/make-rpm sets the version.
# Where the builds of GPI-2 programs look.
%global gasket_prefix /opt/GPI2

# The tarball's files are final. Only glibc is required: a plugin whose library is missing declines.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name: gasket
Version: %{gasket_version}
Release: 1
Summary: GASPI runtime that replaces GPI-2
License: Unspecified
Source0: gasket-%{version}-linux-%{_arch}.tar.gz
Prefix: %{gasket_prefix}
AutoReqProv: no
Requires: glibc >= 2.28
Recommends: libfabric.so.1()(64bit), libibverbs.so.1()(64bit), librdmacm.so.1()(64bit)
Suggests: libpmix.so.2()(64bit)

%description
One-sided communication for parallel programs over InfiniBand, RoCE, libfabric
and shared memory, chosen at run time. It runs programs built for GPI-2 1.6.

%prep
%setup -q

%install
mkdir -p %{buildroot}%{gasket_prefix}
cp -a . %{buildroot}%{gasket_prefix}

%files
%{gasket_prefix}
