/** Templates whose results are taken from Go. */

export const data = {
  name: "web",
  text: 'héllo "wörld" <b>&\n\ttab 😀',
  empty: "",
  count: 3,
  zero: 0,
  ratio: 0.25,
  large: 1234567.5,
  yes: true,
  no: false,
  none: null,
  tags: ["b", "a", "", "b"],
  mixed: [1, "two", 3.5, null, true, [1], { a: 1 }],
  nothing: [],
  env: { b: "2", a: "1", B: "3", 10: "x", 9: "y", é: "z" },
  nested: { inner: { port: 80, none: null, list: [{ id: 1 }, { id: 2 }] }, blank: {} },
};

const lines = (text: string) => text.trim().split("\n");

/** Each line holds pipelines, with `;;` between them. */
const actions = (text: string) => lines(text).flatMap((line) => line.split(" ;; ").map((action) => `[[ ${action} ]]`));

export const working: Record<string, string[]> = {
  "text, trimming and comments": [
    "a \n\t[[- 1 -]] \r\n b [[-3]] [[- -3 -]] ]] [ [ {{ .name }} é",
    'a [[/* ]] [[ \n */]] b [[- /* c */ -]] d [[ "]]" ]] [[\n1\n]] [[ 1  -]] x',
    "[[ `a\\n\r\nb` ]] [[ .name|upper|lower ]] [[ (.name)|len ]] [[ 1 | ]] [[ .name ]]]",
  ],
  literals: actions(String.raw`
1 ;; -1 ;; +1 ;; 0x1F ;; 0o17 ;; 017 ;; 0b11 ;; 1_000 ;; 1.0 ;; .5 ;; 1e3 ;; 1e6 ;; 1.5e-7 ;; 100000.0 ;; 123456789.0 ;; -0.0
9223372036854775807 ;; 'a' ;; '\n' ;; 'é' ;; '\xff' ;; "\u00e9\x41\101\t\"\\" ;; "\xff" ;; true ;; false ;; 1e21 ;; 0xE
0x1p-2 ;; -0X_1.8P+3 ;; 0x.Ap4 ;; 0x1ep1 ;; and 0 1i -1.5e+3i 0x1p2i 1+2i 1e-3-.5i 18446744073709551615`),
  "fields and nil": actions(`
. ;; .name ;; .missing ;; .none ;; .mixed ;; .env ;; .nested.inner.port ;; .nested.inner.none ;; $.large ;; .env.é
(.missing).deeper ;; (index .nested "inner").port ;; print .none ;; print nil ;; list .none .missing ;; not .missing`),
  "blocks and variables": lines(`
[[ if .zero ]]a[[ else if .empty ]]b[[ else if .nothing ]]c[[ else if .nested.blank ]]d[[ else ]]e[[ end ]]
[[ with .none ]]a[[ else with $x := .name ]][[ . ]][[ $x ]][[ else ]]c[[ end ]][[ with .zero ]][[ else ]][[ .name ]][[ end ]]
[[ range $k, $v := .env ]][[ $k ]]=[[ $v ]],[[ end ]][[ range $v := .env ]][[ $v ]][[ . ]][[ $.name ]][[ end ]]
[[ range $i, $v := .mixed ]][[ $i ]]:[[ $v ]] [[ end ]][[ range .nothing ]]a[[ else ]]b[[ end ]][[ range .none ]]a[[ else ]]b[[ end ]]
[[ range 3 ]][[ . ]][[ end ]][[ range $i := add 1 1 ]][[ typeOf $i ]][[ end ]][[ range -1 ]]a[[ else ]]b[[ end ]]
[[ range until 9 ]][[ if eq . 2 ]][[ continue ]][[ else if eq . 5 ]][[ break ]][[ end ]][[ . ]][[ end ]]
[[ range 2 ]]a[[ range $.nothing ]][[ else ]][[ break ]][[ end ]]b[[ range 0 ]][[ else ]][[ continue ]][[ end ]]c[[ end ]]
[[ $x := 1 ]][[ if true ]][[ $x = 2 ]][[ $x := 3 ]][[ $x = 4 ]][[ end ]][[ $x ]][[ $x:=5 ]][[ $x ]][[ $y := .none ]][[ $y.a.b ]]
[[ $k := 0 ]][[ $v := 0 ]][[ range $k, $v = .tags ]][[ end ]][[ $k ]][[ $v ]][[ print ($z := 7) $z ]]
[[ define "a" ]]<[[ . ]][[ $ ]]>[[ end ]][[ template "a" .name ]][[ template "a" ]][[ block "b" 1 ]][[ . ]][[ end ]][[ template "b" 2 ]]
[[ define "down" ]][[ if gt . 0 ]][[ . ]][[ template "down" sub . 1 ]][[ end ]][[ end ]][[ template "down" 50 ]]
[[ define "a" ]] [[ end ]][[ define "a" ]]x[[ end ]][[ define "a" ]][[ end ]][[ template "a" ]]`),
  "Go's functions": actions(`
and 1 0 (fail "x") ;; or 0 "" "a" (fail "x") ;; 0 | or "" ;; 2 | and 1 ;; or .none .missing ;; len .text ;; len .env
index .tags 1 ;; index .nested "inner" "list" 1 "id" ;; index .env "q" ;; index .name 0 ;; index .tags ;; index (split "," "a") "q"
eq 1 2 1 ;; eq .none nil ;; eq .tags nil ;; eq "a" .none ;; eq 2 (add 1 1) ;; ne "a" "b" ;; lt "Z" "a" ;; le 1.5 1.5 ;; gt 2 1 ;; ge 1 2
print 1 2 "a" 3 nil 4.0 ;; println "a" 1 ;; html .text "'" ;; js .text "='\\u2028" ;; urlquery .text "~_+" ;; html .none`),
  printf: actions(`
printf "%d %s %q %v %t %%" 1 "a" .text .mixed true ;; printf "%5d|%-5d|%05d|%+d|% d|%.3d" 1 2 -3 4 5 6 ;; printf "%x %X %#x %o %#o %b %c %q %U" 255 255 255 8 8 5 233 97 233
printf "%f %.2f %.0f %.0f %8.3f %08.2f %e %.2E %g %.3g %v" 1.5 2.675 2.5 3.5 0.1 -1.5 1234.5 0.00012 1e-5 1234.5 1e100
printf "%10s|%-10s|%.2s|%x|% x|%#q|%+q|%05s" "é" "b" "éèa" "hi" "hi" "a" "é😀" "a" ;; printf "%q %q %d %s" .tags .mixed .env .nested
printf "%d %s %f %t %q" "a" 1 2 3 1.5 ;; printf "%s %d" ;; printf "%s" "a" 1 nil ;; printf "%" ;; printf "%z" 1 ;; printf "%s %v %d" nil nil nil
printf "%[2]s %[1]s %s" "a" "b" ;; printf "%[3]s" 1 ;; printf "%*d|%-*d|%.*f" 4 1 4 2 1 0.25 ;; printf "%T %T %T %T %T" 1 1.0 .tags .env nil ;; printf "%#v %+v" .mixed .nested`),
  strings: actions(String.raw`
trim " \u00a0a b\n" ;; trimAll "$é" "$éa$é" ;; trimall "a" "aaa" ;; trimPrefix "w" .name ;; trimSuffix "b" .name ;; nospace "a b\n" ;; initials "a bc  d"
upper "straße é" ;; lower "ÉA" ;; title "a b_c d-e f'g é1a" ;; untitle "A BC" ;; swapcase "This Is a Test"
snakecase "FirstName" ;; snakecase "HTTPServer" ;; snakecase "NoHTTPS" ;; snakecase "GO_PATH" ;; snakecase "GO PATH" ;; snakecase "http2xx"
snakecase "HTTP20xOK" ;; snakecase "Duration2m3s" ;; snakecase "Bld4Floor3rd" ;; kebabcase "a.b__cD" ;; kebabcase "my_app v2"
camelcase "http_server" ;; camelcase "_camel_case" ;; camelcase "no_https" ;; camelcase "_complex__case_" ;; camelcase "GOLANG_IS_GREAT" ;; camelcase "a-bC d"
contains "e" .name ;; hasPrefix "w" .name ;; hasSuffix "w" .name ;; repeat 3 "ab" ;; substr 1 2 .name ;; substr -1 2 .name ;; substr 1 9 .name ;; trunc 2 .text ;; trunc -2 .name
abbrev 5 "hello world" ;; abbrevboth 5 10 "1234 5678 9123 4567" ;; wrap 5 "a bb ccccccc dd e" ;; wrapWith 3 "|" "a bb ccccccc dd" ;; indent 2 .text ;; nindent 1 ""
replace "l" "$&" .text ;; replace "" "-" "aé" ;; plural "a" "b" 1 ;; quote .text 1 .none .tags "\x00\xff\u00a0\x7f" ;; squote "a" nil 1 ;; cat "a" nil 1 .tags
toString .none ;; toStrings .mixed ;; join "," .mixed ;; join "," "a" ;; join "," .none ;; splitList "" "aé" ;; splitList "," "" ;; split "," "a,b" ;; (splitn "," 2 "a,b,c")._1`),
  maths: actions(`
int "12" ;; int "012" ;; int "1.0" ;; int "1.5" ;; int 2.9 ;; int true ;; int .tags ;; int64 "0x10" ;; float64 "1e3" ;; atoi "012" ;; atoi "x" ;; toDecimal "0777"
add 1 "2" 3.9 ;; add1 1 ;; sub 1 3 ;; mul 2 3 4 ;; div -7 2 ;; mod -7 2 ;; max 1 5 2 ;; biggest 1 2 ;; min 4 "2" ;; add 9223372036854775807 1 ;; printf "%s" (add 1 1)
addf 0.1 0.2 ;; add1f 1.5 ;; subf 1 0.9 ;; mulf 1.1 1.1 ;; divf 2 3 ;; mulf 1024 1024 ;; maxf 1 2.5 ;; minf 1 2.5 ;; floor -1.5 ;; ceil 1.2 ;; round 1.255 2 ;; round -1.2 0 ;; round 1.3 0 0.2
until 3 ;; until -2 ;; until 2.0 ;; untilStep 1 8 3 ;; untilStep 1 8 -1 ;; seq 3 ;; seq 0 ;; seq 2 -2 ;; seq 0 2 5 ;; seq 5 2 0 ;; seq`),
  lists: actions(`
list ;; tuple 1 "a" ;; concat .tags (until 2) ;; concat (list) | toJson ;; sortAlpha .mixed ;; sortAlpha 1 ;; append .tags 1 ;; push .nothing 1 ;; mustPrepend .tags 1 ;; prepend .tags 1
first .tags ;; last .nothing ;; rest .tags ;; initial .tags ;; rest .nothing | toJson ;; reverse .mixed ;; uniq (concat .mixed .mixed) ;; compact .tags ;; without .tags "b"
has 1 .mixed ;; has (add 1 0) .mixed ;; has (list 1) .mixed ;; has 1 .none ;; slice .tags 1 ;; slice .tags 1 3 ;; slice .nothing ;; chunk 3 .tags`),
  dicts: actions(`
dict ;; dict "a" 1 2 ;; get .env "a" ;; get .env "q" ;; set .env "c" 1 ;; unset .env "a" ;; hasKey .nested.inner "none" ;; hasKey (.missing) "a" ;; pluck "a" .env (dict "a" 2) dict
dig "inner" "port" 0 .nested ;; dig "x" "y" "else" .nested ;; keys .env .nested | sortAlpha ;; values .env | sortAlpha ;; pick .env "a" "q" ;; omit .env "a" ;; deepCopy .nested
merge (dict "a" 0 "b" 1 "c" (dict "x" 1) "l" (list 1)) (dict "a" 5 "b" 5 "c" (dict "x" 2 "y" 2) "l" (list 2) "n" nil)
mergeOverwrite (dict "a" 1 "b" 1 "c" (dict "x" 1) "l" (list 1)) (dict "a" 0 "b" nil "c" (dict "x" "" "y" 2) "l" list) ;; merge (.missing) .env`),
  "defaults and types": actions(`
default 1 .zero ;; default 1 .no ;; .missing | default "a" ;; default 1 ;; default 1 .tags ;; empty .nothing ;; coalesce .none .empty 2 ;; coalesce ;; all 1 0 ;; any 0 1 ;; ternary 1 2 .no
typeOf (keys .env) ;; typeIs "int" 1 ;; typeIsLike "semver.Version" (semver "1.0.0") ;; kindOf .none ;; kindOf .env ;; kindIs "slice" .tags ;; deepEqual .tags (list "b" "a" "" "b")`),
  encodings: actions(String.raw`
toJson . ;; toPrettyJson . ;; toRawJson .text ;; mustToJson "\xff\u2028\b\x7f" ;; toJson (list 1e21 1e20 1e-7 1.0) ;; fromJson "{\"a\":[1,1e6,null]}" ;; fromJson "{" ;; mustFromJson "1"
b64enc .text ;; b64dec "/wBh\nYg==" ;; b32enc .text ;; b32dec "MFRA====" ;; sha1sum .text ;; sha256sum .text ;; sha512sum "" ;; adler32sum .text`),
  "regular expressions": actions(String.raw`
regexMatch "^[[:alpha:]]+$" .name ;; regexMatch "(?i)WEB\\z" .name ;; regexFind "\\pL+" .text ;; regexFindAll "a*" "baaac" -1 ;; regexFindAll "." "é😀" 5 ;; regexFindAll "x" "a" -1 | toJson
regexReplaceAll "(a)(?P<n>x*)b" "-ab-axxb-" "$1W|$n|$$|$9|$" ;; regexReplaceAll "x*" "a😀xb" "-" ;; regexReplaceAllLiteral "a" "aa" "$0" ;; regexQuoteMeta "1.2-[a]"
regexSplit "z+" "pizza" -1 ;; regexSplit "a" "banana" 2 ;; regexSplit "" "abc" -1 ;; regexSplit "a" "" -1 | toJson ;; mustRegexFind "a|ab" "ab"`),
  "paths and URLs": [
    ...["", "/", "a", "a/", "/a/b.tar.gz", "../a/./b/../.c", "a//b.c/d", "/.."].map(
      (path) => `[[ $p := "${path}" ]][[ list (base $p) (dir $p) (clean $p) (ext $p) (isAbs $p) | toJson ]]`,
    ),
    ...["https://u:p@Host:80/a%20b?q=1#f", "mailto:a@b", "/a?b", "http://[::1]:80", "file:///a"].map(
      (url) => `[[ urlParse "${url}" ]] [[ urlParse "${url}" | urlJoin ]]`,
    ),
    ...actions(`osBase "a/b" ;; osDir "a/b" ;; osClean "a/" ;; osExt "a.b" ;; osIsAbs "a"`),
  ],
  versions: [
    '[[ $v := semver "v1.2-rc.1+b" ]][[ $v ]] [[ $v.Major ]] [[ $v.Patch ]] [[ $v.Prerelease ]] [[ $v.Metadata ]] [[ $v.Original ]] [[ toJson $v ]] [[ semver "1.2.0" | $v.Compare ]] [[ $v.LessThan $v ]]',
    ...["", "=", "!=", ">", "<", ">= ", "<=", "~", "~>", "^"].flatMap((operator) =>
      ["1", "1.2", "1.2.3", "1.x", "0.2.3", "0.0.3", "0.0", "v1.2.3-rc.2", "1.2.3-0"].map(
        (bound) =>
          `[[ range splitList " " "0.0.3 0.0.4 0.2.9 0.3.0 1.0.0 1.2.2 1.2.3 1.2.9 1.3.0 2.0.0 1.2.3-rc.10 1.2.3-1 1.4.0-a" ]][[ semverCompare "${operator}${bound}" . ]] [[ end ]]`,
      ),
    ),
    ...actions(
      `semverCompare "*" "1" ;; semverCompare ">1, <3 || 5" "5.1" ;; semverCompare "1.2 - 1.4" "1.4.5" ;; semverCompare ">= 1 < 2" "2"`,
    ),
  ],
  time: actions(`
date "2006-01-02T15:04:05Z07:00 Mon Monday Jan January _2 3:4:5 PM 06 002 MST -0700 .000 .999" 1700000000 ;; htmlDate 0 ;; htmlDateInZone 0 "UTC"
dateInZone "15:04 -07:00 Z0700 MST" 1700000000 "America/New_York" ;; duration "95" ;; duration (int64 3600) ;; now | unixEpoch | len ;; kindOf now
sub (now | dateModify "-48h" | unixEpoch) now.Unix | gt -100000 ;; now.UTC.Format "2006" | len`),
};

export const failing: string[] = [
  ...lines(`
[[ 1
[[ if 1 ]]
[[ end ]]
[[ else ]]
[[ if 1 ]][[ else ]][[ else ]][[ end ]]
[[ if 1 ]][[ else with 1 ]][[ end ]]
[[ if 1 ]][[ define "a" ]][[ end ]][[ end ]]
[[ define "a" ]]a[[ end ]][[ define "a" ]]b[[ end ]]
[[ $x := 1 ]][[ define "a" ]][[ $x ]][[ end ]]
[[ if 1 ]][[ $x := 1 ]][[ end ]][[ $x ]]
[[ if 0 ]][[ unknown ]][[ end ]]
[[ range .name ]][[ end ]]
[[ range $i, $v := 3 ]][[ end ]]
[[ range .mixed ]][[ .a ]][[ end ]]
[[/* a */ ]]
[[ /* a */]]
[[]]`),
  ...actions(String.raw`
0x1.8 ;; 0xp1 ;; 0x1p9999 ;; and 0 1+2 ;; and 0 1ii ;; and 0 0x1i ;; and 0 1i+2i ;; and 0 18446744073709551616 ;; 18446744073709551615
break ;; "a ;; "\d" ;; 'ab' ;; 1a ;; 08x ;; 99999999999999999999 ;; (1 ;; 1) ;; () ;; nil ;; 1 2 ;; 1 | 2 ;; .name 1 ;; "a".b ;; "a""b" ;; $x=1 ;; $x = 1 ;; .a-b ;; template "no" ;; template .name
.name.a ;; .none.a ;; .missing.a ;; .tags.a ;; len 1 ;; len .none ;; index .tags 4 ;; index .tags "a" ;; index .env 1 ;; index .none 1 ;; and ;; not ;; call .name
eq 1 "1" ;; eq 1 1.0 ;; eq .tags .tags ;; eq 1 ;; lt true false ;; lt 1 .none ;; upper 1 ;; upper .none ;; upper "a" "b" ;; until (add 1 1) ;; until 1.5 ;; ternary 1 2 "a" ;; hasKey .none "a"
fail "no" ;; div 1 0 ;; divf 1 0 ;; repeat -1 "a" ;; substr 5 1 "abc" ;; first 1 ;; slice .tags 3 1 ;; regexFind "(" "a" ;; regexFind "(?=a)" "a" ;; mustFromJson "{" ;; semver "a" ;; semverCompare "a" "1"`),
];
