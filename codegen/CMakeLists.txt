lbm_add_library(lbm_codegen)
target_link_libraries(lbm_codegen PRIVATE PkgConfig::ginac)

file(GLOB templates CONFIGURE_DEPENDS templates/*.cl)
lbm_embed(lbm_codegen ${templates})
