# Man pages are the pages of this folder, converted by lowdown. Without it there are none.

LOWDOWN ?= $(shell command -v lowdown)
MAN     := $(BUILD)/share/man

# $(call man_page,NAME,SECTION,PAGE,SUMMARY)
define man_page
MAN_PAGES += $(MAN)/man$(2)/$(1).$(2)
$(MAN)/man$(2)/$(1).$(2): docs/$(3).md docs/build.mk
	@mkdir -p $$(@D)
	$(LOWDOWN) -s -Tman --nroff-nolinks -M title=$(1) -M section=$(2) -M source='eigmux $(VERSION)' \
	    -M shiftheadinglevelby=-1 -o $$@ $$<
	sed -i -e '/^\.TH/a .ad l\n.SH NAME\n$(1) \\- $(4)' \
	    -e '/^tab(|)/,/\.$$$$/{s/ expand//; s/\.$$$$/x./}' $$@
endef

$(eval $(call man_page,eigmux,1,command,solve eigenproblems and watch the eigmux daemon))
$(eval $(call man_page,eigmuxd,8,daemon,share a warm GPU eigensolver among processes))
$(eval $(call man_page,eigmux,3,c,the C interface to the eigmux daemon))
$(eval $(call man_page,eigmux-fortran,3,fortran,the Fortran interface to the eigmux daemon))
$(eval $(call man_page,eigmux-lapack,7,lapack,LAPACK symmetric eigensolvers through the eigmux daemon))
PRODUCT += $(if $(LOWDOWN),$(MAN_PAGES))
