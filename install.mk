# `make install [PREFIX=/usr/local] [DESTDIR=]`

INSTALL_ROOT = $(DESTDIR)$(PREFIX)
INSTALL_LIBS = $(notdir $(LIBEIGMUX) $(LIBEIGMUX_FORTRAN))
INSTALL_PROGRAMS = $(filter $(BUILD)/bin/% $(BUILD)/lib/eigmux/%,$(PRODUCT))

# Programs find the libraries under any prefix, with no LD_LIBRARY_PATH.
INSTALL_RPATH_FLAG := -Wl,-rpath,$${libdir}
INSTALL_RPATH = $(if $(filter /usr,$(abspath $(PREFIX))),,$(INSTALL_RPATH_FLAG))

# $(call install_file,MODE,SOURCE,PATH UNDER THE PREFIX[,COMMAND THAT EDITS THE COPY])
# A rename leaves running programs their old file, and shows nobody half of the new one.
define install_file
install -D -m $(1) $(2) "$(INSTALL_ROOT)/$(3).new"
$(if $(4),$(4) "$(INSTALL_ROOT)/$(3).new")
mv -f "$(INSTALL_ROOT)/$(3).new" "$(INSTALL_ROOT)/$(3)"

endef

install_built = $(foreach file,$(2),$(call install_file,$(1),$(file),$(file:$(BUILD)/%=%)))

install_template = $(call install_file,644,$(1),$(2)/$(notdir $(1:.in=)),sed -i \
    -e 's|@PREFIX@|$(PREFIX)|g' -e 's|@VERSION@|$(VERSION)|g' -e 's|@RPATH@|$(INSTALL_RPATH)|g')

define install_library
$(call install_built,644,$(BUILD)/lib/$(1).$(VERSION))
ln -sf $(1).$(VERSION) "$(INSTALL_ROOT)/lib/$(1).$(ABI)"
ln -sf $(1).$(VERSION) "$(INSTALL_ROOT)/lib/$(1)"

endef

# The module has a folder of its own because pkg-config drops -I/usr/include, where gfortran does
# not look by itself.
.PHONY: install
install: all
	$(if $(filter /%,$(PREFIX)),,$(error PREFIX must be an absolute path, but is "$(PREFIX)"))
	$(foreach library,$(INSTALL_LIBS),$(call install_library,$(library)))
	$(call install_built,755,$(INSTALL_PROGRAMS))
	$(call install_built,644,$(HEADERS))
	$(call install_file,644,$(FORTRAN_MODULE),include/eigmux/eigmux.mod)
	ln -sf eigmux/eigmux.mod "$(INSTALL_ROOT)/include/eigmux.mod"
	$(call install_template,client/eigmux.pc.in,lib/pkgconfig)
	$(call install_template,fortran/eigmux-fortran.pc.in,lib/pkgconfig)
	$(call install_template,systemd/eigmux.socket,lib/systemd/system)
	$(call install_template,systemd/eigmux.service.in,lib/systemd/system)
	$(if $(filter /usr /usr/local,$(abspath $(INSTALL_ROOT))),-ldconfig)
