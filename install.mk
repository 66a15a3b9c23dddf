# `make install` and `make uninstall`, each with [PREFIX=/usr/local] [DESTDIR=], and `make deb`.

INSTALL_ROOT     = $(DESTDIR)$(PREFIX)
INSTALL_LIBS     = $(filter $(BUILD)/lib/lib%.so,$(PRODUCT))
INSTALL_PROGRAMS = $(filter $(BUILD)/bin/% $(BUILD)/lib/eigmux/%,$(PRODUCT))
INSTALL_PAGES    = $(filter $(MAN_PAGES),$(PRODUCT))
INSTALL_SOURCES  = $(wildcard $(addprefix fortran/,*.f90 *.inc *.[ch] fpm.toml))
INSTALL_EXAMPLES = $(filter-out %.mk %/mpi,$(wildcard fortran/examples/* fortran/examples/mpi/* \
    client/examples/*.*))
# Those that hold only our files, each before its parent.
INSTALL_FOLDERS := lib/eigmux lib/cmake/eigmux include/eigmux share/doc/eigmux/examples \
    share/doc/eigmux $(addprefix share/eigmux/,fortran client proto) share/eigmux

# Programs find the libraries under any prefix, with no LD_LIBRARY_PATH.
INSTALL_RPATH_FLAG := -Wl,-rpath,$${libdir}
INSTALL_RPATH = $(if $(filter /usr,$(abspath $(PREFIX))),,$(INSTALL_RPATH_FLAG))
FILL_TEMPLATE = sed -i -e 's|@PREFIX@|$(PREFIX)|g; s|@VERSION@|$(VERSION)|g' \
    -e 's|@RPATH@|$(INSTALL_RPATH)|g' -e '/^@SUPERVISION@/{r systemd/supervision.conf' -e 'd}'

# Both goals go through one list, with their own $(call put_file,MODE,SOURCE,PATH) and
# $(call put_link,TARGET,PATH). Paths are under the prefix.
define newline


endef
put_built = $(foreach file,$(2),$(call put_file,$(1),$(file),$(file:$(BUILD)/%=%)))
put_in    = $(foreach file,$(2),$(call put_file,644,$(file),$(1)/$(notdir $(file:.in=))))
put_library = $(call put_built,644,$(1).$(VERSION)) $(foreach link,$(1).$(ABI) $(1), \
    $(call put_link,$(notdir $(1)).$(VERSION),$(link:$(BUILD)/%=%)))

# The module has a folder of its own because pkg-config drops -I/usr/include, where gfortran does
# not look by itself. The Fortran source finds the headers where it does in this tree. A user's
# systemd reads share/ under /usr, /usr/local and ~/.local alike.
define put_everything
$(foreach library,$(INSTALL_LIBS),$(call put_library,$(library)))
$(call put_built,755,$(INSTALL_PROGRAMS))
$(call put_built,644,$(HEADERS) $(INSTALL_PAGES))
$(call put_in,include/eigmux,$(FORTRAN_MODULE))
$(call put_link,eigmux/eigmux.mod,include/eigmux.mod)
$(call put_in,lib/pkgconfig,$(wildcard client/*.pc.in client/lapack/*.pc.in fortran/*.pc.in))
$(call put_in,lib/cmake/eigmux,$(wildcard client/*.cmake*))
$(call put_in,share/eigmux/fortran,$(INSTALL_SOURCES))
$(call put_link,../../../include/eigmux.h,share/eigmux/client/eigmux.h)
$(call put_link,../../../include/eigmux_types.h,share/eigmux/proto/eigmux_types.h)
$(call put_in,lib/systemd/system,$(wildcard systemd/system/*))
$(call put_in,share/systemd/user,$(wildcard systemd/user/*))
$(call put_file,644,systemd/sysusers.conf,lib/sysusers.d/eigmux.conf)
$(call put_in,share/eigmux,systemd/eigmux.env)
$(call put_file,644,client/cli/completion.bash,share/bash-completion/completions/eigmux)
$(call put_link,eigmux,share/bash-completion/completions/eigmuxd)
$(call put_in,share/doc/eigmux,LICENSE $(wildcard docs/*.md))
$(call put_in,share/doc/eigmux/examples,$(INSTALL_EXAMPLES))
endef

# A rename leaves running programs their old file, and shows nobody half of the new one.
install: put_file = install -D -m $(1) $(2) "$(INSTALL_ROOT)/$(3).new" && \
    $(if $(filter %.in,$(2)),$(FILL_TEMPLATE) "$(INSTALL_ROOT)/$(3).new" &&) \
    mv -f "$(INSTALL_ROOT)/$(3).new" "$(INSTALL_ROOT)/$(3)"$(newline)
install: put_link = umask 022 && mkdir -p "$(INSTALL_ROOT)/$(dir $(2))" && \
    ln -sf $(1) "$(INSTALL_ROOT)/$(2)"$(newline)
uninstall: put_file = rm -f "$(INSTALL_ROOT)/$(3)"$(newline)
uninstall: put_link = rm -f "$(INSTALL_ROOT)/$(2)"$(newline)
# These may have been installed, though the tools that build them are gone.
uninstall: PRODUCT += $(BUILD)/lib/eigmux/cuda.so $(MAN_PAGES)

# The prefix goes into units, pkg-config files and LD_PRELOAD, which have no quoting in common.
check_prefix = $(if $(shell printf '%s\n' '$(subst ','\'',$(PREFIX))' | grep -x '/[[:alnum:]/._+@~-]*'),, \
    $(error PREFIX must be an absolute path of letters, digits and /._+@~- but is "$(PREFIX)"))
refresh_loader = $(if $(filter /usr /usr/local,$(abspath $(INSTALL_ROOT))),-ldconfig)

.PHONY: install uninstall deb
.SILENT: install uninstall
install: all
	$(check_prefix)
	$(put_everything)
	$(refresh_loader)
	echo "Installed under $(INSTALL_ROOT)$(if $(LOWDOWN),,; there are no man pages without lowdown)."
	$(if $(DESTDIR)$(filter /usr /usr/local,$(abspath $(PREFIX))),,echo 'To use it: export' \
	    'PATH=$(PREFIX)/bin:$$PATH PKG_CONFIG_PATH=$(PREFIX)/lib/pkgconfig:$$PKG_CONFIG_PATH')

uninstall:
	$(check_prefix)
	$(put_everything)
	for folder in $(INSTALL_FOLDERS); do [ ! -d "$(INSTALL_ROOT)/$$folder" ] || \
	    rmdir --ignore-fail-on-non-empty "$(INSTALL_ROOT)/$$folder"; done
	$(refresh_loader)

# Packs this build as it is. debian/ is copied, since debhelper writes in and beside it.
DEB ?= $(BUILD)/deb
deb: all
	rm -rf "$(DEB)/work" "$(DEB)"/*eigmux*.deb
	mkdir -p "$(DEB)/work"
	cp -R debian "$(DEB)/work"
	cd "$(DEB)/work" && MAKEFLAGS= EIGMUX_SOURCE="$(CURDIR)" EIGMUX_BUILD="$(BUILD)" \
	    dpkg-buildpackage --build=binary --no-sign --no-pre-clean \
	    $(if $(NVCC),,--build-profiles=pkg.eigmux.nocuda)
	rm -rf "$(DEB)/work"
