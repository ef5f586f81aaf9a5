# The modules become one script by losing their imports and exports. So no two modules may use one
# name, and a module comes after those that it imports.
JOIN_MODULES = sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^export //'
PAGE = tools/commands/view/page
PAGE_MODULES = \
    $(PAGE)/trace.js $(PAGE)/format.js $(PAGE)/dom.js $(PAGE)/palette.js \
    $(PAGE)/series.js $(PAGE)/state.js $(PAGE)/source.js $(PAGE)/figures.js \
    $(PAGE)/search.js $(PAGE)/order.js $(PAGE)/layout.js $(PAGE)/rates.js \
    $(PAGE)/sums.js $(PAGE)/raster.js $(PAGE)/arrows.js $(PAGE)/lettering.js $(PAGE)/timeline.js \
    $(PAGE)/picking.js $(PAGE)/steering.js $(PAGE)/minimap.js $(PAGE)/legend.js \
    $(PAGE)/selection.js $(PAGE)/table.js $(PAGE)/profile.js $(PAGE)/tree.js \
    $(PAGE)/matrix.js $(PAGE)/findings.js $(PAGE)/panels.js $(PAGE)/controls.js \
    $(PAGE)/main.js
EXTRA_DIST += $(PAGE)/page.html $(PAGE)/page.css $(PAGE_MODULES)
CLEANFILES += tools/commands/view/joined.js

tools/commands/view/joined.js: $(PAGE_MODULES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    (cd $(srcdir) && $(JOIN_MODULES) $(PAGE_MODULES)) >$@.new && mv $@.new $@

tools/commands/view/papitrace-page.$(OBJEXT): $(PAGE)/page.html $(PAGE)/page.css \
    tools/commands/view/joined.js
