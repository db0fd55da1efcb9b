# What scripts/lint needs from the build: the generated sources, flags that parse any file in the tree, and the
# translation units that hold LINT_SOURCES.
.PHONY: lint-flags lint-units
lint-flags: $(TABLES)
	@printf '%s\n' $(STANDARD) -iquote . -Isrc -I$(GENERATED) -Itest -Itest/unit -Ibench $(PG_INCLUDES) $(PG_DIALECT) \
		-isystem $(includedir) $(LINT_FLAGS)

SEPARATE_SOURCES = $(filter bench/% test/fuzz/% tools/builtin_image.cpp $(EXCLUDED_SOURCES),$(LINT_SOURCES))
lint-units: $(SEPARATE_SOURCES) $(call list_units,$(filter-out $(SEPARATE_SOURCES),$(LINT_SOURCES)))
	@printf '%s\n' $^
