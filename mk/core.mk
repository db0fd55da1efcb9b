# The core: everything that builds without PostgreSQL.

# Not CXX, which PGXS sets to the compiler that built the server, on whatever machine that was.
ifeq ($(origin CXX),default)
COMPILER_CXX := g++
else
COMPILER_CXX := $(CXX)
endif
# Table generators run during the build, so a cross build compiles them for the build machine.
BUILD_CXX ?= $(COMPILER_CXX)
# A packager's flags, before PGXS replaces them with the server's.
USER_CPPFLAGS := $(CPPFLAGS)
USER_CXXFLAGS := $(CXXFLAGS)
USER_LDFLAGS := $(LDFLAGS)

# The core's objects for the build machine, which compile the built-in lists, and those for the library.
NATIVE_BUILD = build/core
CORE_BUILD ?= $(if $(filter-out $(COMPILER_CXX),$(BUILD_CXX)),build/cross,$(NATIVE_BUILD))
GENERATED = build/generated
STANDARD = -std=c++23
# Any other value of OPTIMIZE makes a debug build, which checks assertions.
DEFAULT_OPTIMIZE = -O2 -DNDEBUG
OPTIMIZE ?= $(DEFAULT_OPTIMIZE)
COMMON_FLAGS = $(STANDARD) $(OPTIMIZE) -Wall -Wextra $(WERROR) -fPIC -fvisibility=hidden \
	-fvisibility-inlines-hidden -ffunction-sections -fdata-sections -Isrc -I$(GENERATED) -iquote . \
	$(USER_CPPFLAGS) $(USER_CXXFLAGS)
# The distribution's C++ runtime may be older than the compiler's, and the server loads it first, through ICU or LLVM.
STATIC_RUNTIME = -static-libstdc++ -static-libgcc -Wl,--gc-sections

# Parsing headers dominates compile time, so the sources of a directory are one translation unit, which in
# NESTED_LAYERS includes the other subdirectories. A file of SIMD kernels includes itself once for each target, and is a
# unit of its own. Clang's analyzer recognizes the name UnifiedSource, and checks the included files.
NESTED_LAYERS = $(addprefix src/,text dictionary engine search pg pg/dictionary pg/functions pg/triggers)
get_unit_directory = $(firstword $(filter $(NESTED_LAYERS:=/),$(1) $(dir $(1:/=))) $(1))
UNIFIED = build/unified
KERNEL_SOURCES := $(sort $(shell grep -rl --include='*.cpp' '^.include <hwy/foreach_target.h>' src))
find_sources = $(sort $(shell find $(1) -name '*.cpp'))
# $(call list_units,SOURCES) names the translation units that hold SOURCES.
list_units = $(filter $(KERNEL_SOURCES),$(1)) \
	$(patsubst %,$(UNIFIED)/%UnifiedSource.cpp,\
		$(sort $(foreach directory,$(dir $(filter-out $(KERNEL_SOURCES),$(1))),$(call get_unit_directory,$(directory)))))
# $(call list_objects,BUILD_DIRECTORY,SOURCES)
list_objects = $(patsubst %.cpp,$(1)/%.o,$(call list_units,$(2)))

# $(call update_file,COMMAND) is a recipe that writes the output of COMMAND to the target, unless that is unchanged.
update_file = @mkdir -p $(@D) && $(1) | cmp -s - $@ || $(1) >$@
.PHONY: FORCE

.PRECIOUS: $(UNIFIED)/%/UnifiedSource.cpp
$(UNIFIED)/%/UnifiedSource.cpp: FORCE
	$(call update_file,printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' \
		$(filter-out $(KERNEL_SOURCES) $(EXCLUDED_SOURCES),\
			$(foreach source,$(sort $(wildcard $*/*.cpp $*/*/*.cpp)), \
				$(if $(filter $*/,$(call get_unit_directory,$(dir $(source)))),$(source)))))

CORE_SOURCES := $(call find_sources,$(filter-out src/pg src/cli,$(wildcard src/*)))
CORE_OBJS = $(call list_objects,$(CORE_BUILD),$(CORE_SOURCES)) $(CORE_BUILD)/embedded.o
CORE_LIBS = -licuuc

# $(call compile,FLAGS) is the recipe for every object file.
define compile
@mkdir -p $(@D)
$(COMPILER_CXX) $(COMMON_FLAGS) $(1) -MMD -MP -c -o $@ $<
endef

# $(call require_header,HEADER,DEBIAN_PACKAGE) is a recipe line that says what to install if HEADER is missing.
define require_header
@$(COMPILER_CXX) $(STANDARD) $(USER_CPPFLAGS) $(USER_CXXFLAGS) -include $(1) -E -x c++ /dev/null >/dev/null 2>&1 || \
	{ echo "$(COMPILER_CXX) cannot include <$(1)>. On Debian or Ubuntu: apt install $(2)" >&2; exit 1; }
endef

MIN_GCC_VERSION = 16
DEPENDENCIES_FOUND = build/dependencies-found
$(DEPENDENCIES_FOUND):
	@version=$$(echo __GNUC__ | $(BUILD_CXX) -E -P -x c++ - 2>/dev/null); [ "$${version:-0}" -ge $(MIN_GCC_VERSION) ] || \
		{ echo "wordfilter needs GCC $(MIN_GCC_VERSION) or later for C++23, but \"$(BUILD_CXX)\" is:" \
			"$$($(BUILD_CXX) --version 2>&1 | head -n 1)"; \
		echo "Install it, and name it if it is not the default: make CXX=g++-$(MIN_GCC_VERSION)"; exit 1; } >&2
	$(call require_header,unicode/uversion.h,libicu-dev)
	$(call require_header,hwy/detect_targets.h,libhwy-dev)
	$(call require_header,boost/container/container_fwd.hpp,libboost-container-dev)
	$(call require_header,xxhash.h,libxxhash-dev)
	@mkdir -p $(@D) && touch $@

# One program prints each of these tables, from ICU's data and the files in data/.
TABLES = $(patsubst %,$(GENERATED)/%.inc,builtin_list fold_tables context_words grammar identifier_words look_alikes)
GENERATOR_FLAGS = $(STANDARD) -Wall -Wextra $(WERROR) -Isrc -iquote . $(USER_CPPFLAGS) -U_FORTIFY_SOURCE -MMD -MP
.PHONY: tables
tables: $(TABLES)

$(UNIFIED)/tools/UnifiedSource.cpp: EXCLUDED_SOURCES = tools/builtin_image.cpp
$(GENERATED)/generate_table.o: $(UNIFIED)/tools/UnifiedSource.cpp | $(DEPENDENCIES_FOUND)
	@mkdir -p $(@D)
	$(BUILD_CXX) $(GENERATOR_FLAGS) -c -o $@ $<

$(GENERATED)/generate_table: $(GENERATED)/generate_table.o
	$(BUILD_CXX) -o $@ $^ $(USER_LDFLAGS) $(STATIC_RUNTIME) -licui18n -licuuc

$(TABLES): $(GENERATED)/%.inc: $(GENERATED)/generate_table $(wildcard data/*/*)
	$< $* >$@.tmp && mv $@.tmp $@

PYTHON3 ?= python3
TABLES += $(GENERATED)/character_references.inc
tables: $(GENERATED)/character_references.inc
$(GENERATED)/character_references.inc: tools/character_references.py
	@command -v $(PYTHON3) >/dev/null || { echo "There is no $(PYTHON3). On Debian or Ubuntu: apt install python3" >&2; exit 1; }
	@mkdir -p $(@D)
	$(PYTHON3) $< >$@.tmp && mv $@.tmp $@

$(CORE_BUILD)/%.o: %.cpp | $(DEPENDENCIES_FOUND) $(TABLES)
	$(call compile)

ifneq ($(CORE_BUILD),$(NATIVE_BUILD))
$(NATIVE_BUILD)/%.o: override COMPILER_CXX := $(BUILD_CXX)
$(NATIVE_BUILD)/%.o: override OPTIMIZE = $(DEFAULT_OPTIMIZE)
$(NATIVE_BUILD)/%.o: %.cpp | $(DEPENDENCIES_FOUND) $(TABLES)
	$(call compile)
endif

# The built-in lists are compiled once, here, and every backend maps them with the library. The program that
# compiles them links the core with empty images.
$(GENERATED)/builtin_image: $(NATIVE_BUILD)/tools/builtin_image.o src/dictionary/builtin/embedded.S \
		$(call list_objects,$(NATIVE_BUILD),$(CORE_SOURCES))
	$(BUILD_CXX) -DWORDFILTER_EMPTY_IMAGES -o $@ $^ $(STATIC_RUNTIME) $(CORE_LIBS)

$(GENERATED)/%.image: $(GENERATED)/builtin_image
	$< $* >$@.tmp && mv $@.tmp $@

$(CORE_BUILD)/embedded.o: src/dictionary/builtin/embedded.S $(patsubst %,$(GENERATED)/%.image,defaults languages categories all)
	@mkdir -p $(@D)
	CCACHE_DISABLE=1 $(COMPILER_CXX) -Wa,-I$(GENERATED) -c -o $@ $<
