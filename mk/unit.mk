# The core's GoogleTest suite.
UNIT_OBJS = $(call list_objects,$(CORE_BUILD),$(call find_sources,test/unit))

.PHONY: unit-tests
unit-tests: $(CORE_BUILD)/unit-tests

$(CORE_BUILD)/unit-tests: $(UNIT_OBJS) $(CORE_OBJS)
	$(COMPILER_CXX) $(OPTIMIZE) -o $@ $^ $(USER_LDFLAGS) -lgtest_main -lgmock -lgtest \
		-lgumbo -lcmark-gfm-extensions -lcmark-gfm -licui18n $(CORE_LIBS) -pthread
