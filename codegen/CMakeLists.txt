lbm_add_library(lbm_codegen)
target_link_libraries(lbm_codegen PRIVATE PkgConfig::ginac)

file(GLOB templates CONFIGURE_DEPENDS templates/*.cl)
lbm_embed(lbm_codegen ${templates})

set(rows "")
foreach(path ${templates})
  get_filename_component(name ${path} NAME_WE)
  string(APPEND rows "{\"${name}\",\n#include \"embedded/${name}.cl.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/templates.inc CONTENT "@rows@" @ONLY)
