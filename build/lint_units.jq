# Turns Bazel's compile actions into the translation units that build/lint checks.
# $kinds maps each wanted source to "plain", "entry" (it has a main or a plugin descriptor) or "macros".
# Prints a line for each unit: its sources, a tab, its flags.

def located:
  if startswith("external/") then "\($output_base)/\(.)"
  elif startswith("bazel-out/") then "\($execution_root)/\(.)"
  else . end;

# Bazel passes our public headers as system headers too, which would hide their faults.
def include_flag($option; $folder):
  (if $option == "-isystem" and ($folder | startswith("external/")) then "-isystem" else "-I" end)
  + ($folder | located);

def flags:
  . as $words
  | [range(length) | $words[.] as $word
     | if $word == "-isystem" or $word == "-iquote" then include_flag($word; $words[. + 1])
       elif $word | test("^-I") then include_flag("-I"; $word[2:])
       elif $word | test("^-(std=|m|fopenmp|D(?!_FORTIFY|__|NDEBUG))") then $word
       else empty end];

def without_repeats: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

[.actions[]?.arguments | {source: .[index("-c") + 1], flags: flags}
 | .kind = $kinds[.source] | select(.kind)]
| unique_by(.source)
| group_by(.source | sub("/[^/]*$"; ""))[]
| map(select((.source | endswith(".cc")) and .kind != "macros")) as $joinable
| (($joinable | map(select(.kind == "plain")))
   + ($joinable | map(select(.kind == "entry"))[:1])) as $joined
| ($joined | select(length > 0)), ((. - $joined)[] | [.])
| [(map(.source) | join(" ")), (map(.flags[]) | without_repeats | @sh)]
| join("\t")
