# `make fuzz-NAME` runs the libFuzzer target test/fuzz/NAME.cpp under AddressSanitizer and UBSan, with assertions.
# `make fuzz` runs all of them. They need clang-22 and libclang-rt-22-dev.
#
# A run starts from test/fuzz/seeds/NAME and from the corpus of earlier runs. It saves a failing input as
# build/fuzz/NAME.crash-HASH; `build/fuzz/NAME FILE` replays one.
FUZZ_CXX ?= clang++-22
FUZZ_OPTIMIZE ?= -O1
FUZZ_SECONDS ?= 60
FUZZ_OPTIONS ?=
FUZZ_BUILD = build/fuzz
FUZZ_CORPUS ?= $(FUZZ_BUILD)/corpus
FUZZ_TARGETS = $(basename $(notdir $(wildcard test/fuzz/*.cpp)))
FUZZ_SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ_BUILD)/%
	@mkdir -p $(FUZZ_CORPUS)/$*
	ASAN_OPTIONS=allow_addr2line=1 UBSAN_OPTIONS=print_stacktrace=1 \
		$< -print_funcs=0 -max_total_time=$(FUZZ_SECONDS) -timeout=60 -max_len=1024 -artifact_prefix=$<. \
		$(addprefix -dict=,$(wildcard test/fuzz/$*.dict)) $(FUZZ_OPTIONS) $(FUZZ_CORPUS)/$* test/fuzz/seeds/$*

$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%): $(FUZZ_BUILD)/%: $(FUZZ_BUILD)/test/fuzz/%.o \
		$(call list_objects,$(FUZZ_BUILD),$(CORE_SOURCES)) $(CORE_BUILD)/embedded.o
	$(FUZZ_CXX) -fsanitize=fuzzer $(FUZZ_SANITIZERS) -o $@ $^ $(STATIC_RUNTIME) $(CORE_LIBS)

$(FUZZ_BUILD)/%.o: %.cpp | $(DEPENDENCIES_FOUND) $(TABLES)
	@mkdir -p $(@D)
	$(FUZZ_CXX) $(STANDARD) $(FUZZ_OPTIMIZE) -g1 -fsanitize=fuzzer-no-link $(FUZZ_SANITIZERS) -D_GLIBCXX_ASSERTIONS \
		-Isrc -I$(GENERATED) -iquote . -MMD -MP -c -o $@ $<
