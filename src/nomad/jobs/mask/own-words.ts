/**
 * The words that Nomad's and Steppe's messages are made of. The mask leaves them alone: hiding one would make a message
 * unreadable, and would tell the reader that a secret has that word. A word that is missing here is only hidden where a
 * secret has it too, or where a message may hold secrets that Steppe does not know.
 */
const OWN_WORDS = new Set(
  `127 137 143 400 403 404 500 502 503 about above access acl action active add addr address affinity after again agent
  agree all alloc allocation allow alphanumeric already also an and another answer any applied are args argument
  around array artifact as ask at attempt attr attribute auto available awaits back bad base base64 basic batch be
  because been before begin being belong below between binary bind bits block body bool both braces bridge bring broke
  build but by bytes ca call can canaries canary cancelled cannot cap capability case catalog cert certificate change
  characters check children cidr client closing cluster code collected collection collision column com command commit
  complete completion config conflict connect connection constant constraint consul container contains contents
  context convert copy cores could count cpu create critical cron csi cure current dash data datacenters dead deadline
  decimal declares decode default defined definition delay delete delimiters denied depend deploy deployment
  deregister description desired dest destination destroy device dial dict did digits directive directory disabled
  disconnected disk dispatch division dns do docker does doesn domain don down download drained driver dropped
  duplicate duration during dynamic each edits effect element eligible else empty enabled encode end endings endpoints
  entries entry env environment ephemeral equal erases err error evaluate evaluation event exactly exceeded exclude
  exec executable execute executor exhausted exist exit expected exponential expression extra fail failure false fast
  fetch field file filesystem fills finish first float folder followed following for forbidden force fork format found
  from front fs function garbage gateway gb get getter gib give given global go gone got grace greater group grpc
  guard had hand has have hcl header health healthy help here heredocs hex hide higher history hold home hook host
  hostname hour http id identities identity ids if ignore illegal image implicit import in incorrect index ingress
  initial input inside instance instead int integer interface internal interpolate interpolation interrupted interval
  into invalid ip is isn it item iterate iterator its itself java job jobspec join json judged judging just kb keep
  kernel key kill know known label lacks large last launched least leave left length less lets level lifecycle like
  likely limit line list listen local logs longer lookup lost lower ltarget made managed manages mandatory map marked
  mask match max maximum may mb mean meant meets memory message meta method mhz mib migrate min minimum minute
  mismatch missed missing mode more most mount move ms must name namespace need negative network never new newer next
  nil no node nomad none noop not nothing now nowhere null number object occurred of off ok old on once one only oom
  operand operator option or other otherwise out output outside over overrides overrules own owner pack page panic
  parallel parameter parameterized parentheses parse parts path pattern payload peers pem pending per periodic
  permission permitted perms place plainly plan planned plugin policies policy pool port positive possible poststart
  poststop preempted preempts prefix preflight prestart previous priority problem process program progress promote
  promotion protocol provider proxy pull pulumi purge put qemu query quota quote ran range raw reach read ready
  received recreate redirect refer refresh refused refuses regexp region register regular relative remove render
  repeats replace reply report repository request require rerun reschedule reserved resource response rest restart
  result retry return revert rfc right rpc rtarget rules run running runtime safe same save scale schedule scheduler
  scheme scripts search second secret see seen segment semantic semver sent sentinel server service set setting
  settled setup shell should show shown shutdown sibling sidecar signal since size so socket soft something source
  space speak spec specified spelling splay split spread stable stack stagger stale stamp start state status stays
  stderr stdout steppe still stop stopped store strconv string structure submit success successful such suffix
  superseded support syntax sysbatch system tag take taken target task tcp template terminated text than that the
  their them there these they this those though through time timeout tls to token too total tpl triggers trim true
  trusted trusts try ttl tuple turn twice type unable under unexpected unhealthy unique unit unix unless unlimited
  unnamed unrecognized unset unsuitable unsupported until up update upgrade upper upstream url urn usable use used
  using v1 valid validate validation value var variable vault version volume wait wants warning was way weight were
  what whatever when where whether which while whole whose will with within without work would wrapper write wrong yes
  yet you your zero zone`.split(/\s+/),
);

const ENDING = /(?<=\w{3})(s|es|ed|ing)$/;

const isListed = (word: string) =>
  [word, word.replace(/s$/, ""), word.replace(ENDING, ""), word.replace(ENDING, "e")].some((form) =>
    OWN_WORDS.has(form),
  );

/** One letter or a number below 100 can occur in any message. A name such as `MinHealthyTime` counts by its parts. */
export const isOwnWord = (word: string): boolean =>
  /^(.|\d\d)$/u.test(word) || word.split(/(?<=[a-z]{2})(?=[A-Z])/).every((part) => isListed(part.toLowerCase()));
