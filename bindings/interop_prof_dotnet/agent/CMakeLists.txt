file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_guest_library(interop_prof_dotnet_agent interop_prof_dotnet ${sources})
target_include_directories(interop_prof_dotnet_agent PRIVATE ${PROJECT_SOURCE_DIR}/harness/collector)

# Sets `compiler`, `references` and `major` from the oldest SDK of version 8 or later. What it builds runs on
# that version and on newer ones.
function(find_dotnet_sdk dotnet)
  execute_process(COMMAND ${dotnet} --list-sdks OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REPLACE "\n" ";" lines "${listing}")
  foreach(line IN LISTS lines)
    if(line MATCHES "^(([0-9]+)[^ ]*) \\[(.*)\\]$" AND CMAKE_MATCH_2 GREATER_EQUAL 8)
      set(pack ${CMAKE_MATCH_3}/../packs/Microsoft.NETCore.App.Ref)
      file(GLOB folders ${pack}/*/ref/net${CMAKE_MATCH_2}.0)
      if(folders)
        list(GET folders 0 folder)
        set(compiler ${CMAKE_MATCH_3}/${CMAKE_MATCH_1}/Roslyn/bincore/csc.dll PARENT_SCOPE)
        set(major ${CMAKE_MATCH_2} PARENT_SCOPE)
        set(references ${folder} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

find_program(dotnet dotnet PATHS ENV DOTNET_ROOT NO_CACHE)
set(major 0)
if(dotnet)
  find_dotnet_sdk(${dotnet})
endif()
target_compile_definitions(interop_prof_dotnet_agent PRIVATE BUILT_FOR_DOTNET=${major})
if(NOT compiler)
  message(WARNING "No .NET SDK 8 or later was found, so .NET programs will have no call sites.")
  return()
endif()

# The compiler is called directly: MSBuild would want a home folder and a package source.
set(assembly ${CMAKE_CURRENT_BINARY_DIR}/InteropProf.Agent.dll)
file(GLOB managed_sources CONFIGURE_DEPENDS *.cs)
file(GLOB libraries ${references}/*.dll)
list(TRANSFORM libraries PREPEND -reference:)
add_custom_command(OUTPUT ${assembly}
  COMMAND ${CMAKE_COMMAND} -E env DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    ${dotnet} ${compiler} -nologo -noconfig -nostdlib -target:library -optimize -deterministic -unsafe
    -nullable:enable $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-warnaserror> ${libraries}
    -out:${assembly} ${managed_sources}
  DEPENDS ${managed_sources} COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(interop_prof_dotnet_assembly ALL DEPENDS ${assembly})
install(FILES ${assembly} DESTINATION interop_prof_dotnet)
