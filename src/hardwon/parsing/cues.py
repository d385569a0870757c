"""Words that hint at an instruction, in the major languages. They only decide when to ask the agent, which judges.

Each list has a line or two for each language, with `|` between cues. A cue matches whole words, whatever their case
and accents. `*` ends one that may go on, and `^` begins one that must open a clause. Scripts without spaces match
anywhere.
"""

import re
from functools import cache

LASTING = """
    always|never|from now on|going forward|moving forward|in future|in the future|any future|all future|next time
    every time|each time|whenever|anymore|no more|remember|keep in mind|bear in mind|don't forget|as a rule|house rule
    convention*|i prefer|we prefer|i'd prefer|i'd rather|in this repo*|in this project|in this codebase|under no
    immer|niemals|nie mehr|nie wieder|^nie|stets|in zukunft|zukunftig|kunftig|ab jetzt|ab sofort|jedes mal|merk dir
    merke dir|denk daran|denk dran|vergiss nicht|grundsatzlich|auf keinen fall|in diesem projekt|bitte nie
    toujours|jamais|desormais|dorenavant|a l'avenir|a partir de maintenant|chaque fois|souviens toi|retiens
    n'oublie*|je prefere|dans ce projet|rappelle toi
    siempre|nunca|jamas|de ahora en adelante|a partir de ahora|en el futuro|cada vez|recuerda|no olvides|prefiero
    en este proyecto|ten en cuenta|sempre|de agora em diante|daqui pra frente|daqui para frente|a partir de agora
    no futuro|toda vez|lembre*|lembra|nao esqueca|prefiro|neste projeto|nesse projeto
    mai|d'ora in poi|d'ora in avanti|in futuro|ogni volta|ricorda*|preferisco|in questo progetto
    altijd|nooit|voortaan|vanaf nu|elke keer|onthoud|alltid|aldrig|aldri|altid|fran och med nu|kom ihag
    zawsze|nigdy|od teraz|na przyszlosc|za kazdym razem|pamietaj|zapamietaj|vzdy*|nikdy|odted|pamatuj
    всегда|никогда|впредь|отныне|в будущем|на будущее|в дальнейшем|каждый раз|запомни*|помни|не забывай|больше не
    в этом проекте|завжди|ніколи|надалі|щоразу|запам'ятай
    her zaman|asla|daima|bundan sonra|bundan boyle|hicbir zaman|her seferinde|unutma
    selalu|jangan pernah|mulai sekarang|setiap kali|ingat|luôn|không bao giờ|đừng bao giờ|từ giờ|từ nay|hãy nhớ
    دائما*|أبدا*|ابدا*|من الآن|تذكر|همیشه|هرگز|תמיד|אף פעם|מעכשיו|हमेशा|कभी नहीं|कभी भी|कभी मत|अब से|याद रख*
    总是|總是|永远|永遠|始终|一律|以后|以後|今后|今後|每次|从现在|從現在|记住|記住|记得|記得|务必|務必|禁止|不要再|别再|千万
    常に|いつも|必ず|絶対に|これから|毎回|次から|次回から|覚えて|忘れないで|二度と|ようにして
    항상|절대|앞으로|매번|반드시|이제부터|기억해|잊지 마|เสมอ|ห้าม|ต่อไปนี้|ทุกครั้ง
"""
"""It says how things are done for good."""

REPROACH = """
    told you|i said|we said|we agreed|i asked you|how many times|you forgot|you missed|you keep|you ignored|^again
    you should have|should not have|shouldn't have|why did you|why didn't you|why are you|why do you|why would you
    supposed to|not allowed|didn't we|didn't i
    schon gesagt|doch gesagt|dir gesagt|schon wieder|warum hast du|du hast vergessen|wie oft
    je t'ai dit|je t'ai deja|deja dit|pourquoi tu as|pourquoi as tu|tu as oublie|encore une fois
    te dije|te he dicho|ya te|por que has|olvidaste|otra vez|ja disse|ja falei|te disse|por que voce|esqueceu
    ti ho detto|gia detto|perche hai|hai dimenticato|ik zei|mowilem|я же|я говорил*|я просил*|почему ты|зачем ты
    ты забыл|ты опять|ты снова|сколько раз|demistim|soyledim
    说过|說過|为什么你|你为什么|你怎么又|你又|你忘|言った|言いました|何度も|말했|했잖
"""
"""The agent should have known."""

RULE_FILES = """
    claude md|agents md|gemini md|cursorrules|copilot instructions|your memory|a memory|to memory|your instructions
    your rules|a rule that|new rule
"""
"""It names a place where rules are kept."""

PROHIBITION = """
    ^don't|^do not|^stop|^avoid|^quit|must not|mustn't|should not|shouldn't|you don't|^only use|^use only
    ^no direct|^not
    we don't|we do not|we only|we use|we keep|we must|we are not|i don't want|i don't like|i hate
    off limits|forbid*
    ^keine|^kein|^nicht|bitte nicht|bitte kein*|hor auf|vermeide|darfst nicht|darf nicht|wir nutzen|wir verwenden
    wir benutzen|^ne|^n'*|^pas de|arrete de|evite*|on utilise|nous utilisons|on ne|il ne faut
    no uses|no hagas|no toques|no pongas|no modifiques|no debes|no quiero|deja de|evita|usamos|nao use|nao faca
    nao mexa|nao quero|nao deve|pare de|non usare|non fare|non toccare|non modificare|smetti di|usiamo
    ^geen|gebruik geen|we gebruiken|nie uzywaj|przestan|uzywamy
    ^не|нельзя|перестань|хватит|избегай|мы используем|мы не|kullanma|yapma|dokunma|jangan|đừng|không được|^لا|मत
    不要|不能用|不准|不许|不得|别用|别改|避免|我们用|我们使用|我们不|我们只|ないで|やめて|避けて|지 마|금지|อย่า
"""
"""It forbids something, or says what "we" do. That is often meant for one task only."""

OBLIGATION = """
    ensure|make sure|makes sure|be sure|must|should|have to|has to|required|mandatory
    muss*|musst|soll*|achte darauf|stell sicher|stelle sicher|il faut|doit|dois|assure toi|debe*|asegurate|hay que
    tienes que|deve*|devi|certifique*|assicurati|moet*|musi*|nalezy|должен|должн*|нужно|надо|обязательно|harus|phải
    必须|必須|应该|應該|一定要|确保|べき|해야
"""

CONTRAST = """
    instead|rather than|not|only|^no|again|directly|statt|anstatt|sondern|nur|wieder|au lieu|plutot|^pas|seulement
    en vez|en lugar|solo|em vez|ao inves|apenas|invece|^non|^nao|in plaats van|zamiast|tylko|вместо|а не|только|yerine
    而不是|而非|只用|只能|ではなく|じゃなく|代わりに|だけ|말고|대신
"""
"""It sets one way against another."""

OCCASION = """
    before|when|any|every|each|bevor|vor dem|vor jedem|wenn|alle|jede*|avant|quand|chaque|tous|antes|cuando
    quando|cada|todos|prima di|ogni|voordat|przed|перед|когда|все|кажд*|之前|所有|前に|すべて|全て|전에|모든
"""
"""It speaks of a kind of case, and not of one."""

OBJECTION = """
    ^no|^nope|^wait|^wrong|^actually|^stop|^hold on|^hang on|^that's not|^that's wrong|^not that|^instead|^undo|^revert
    ^nein|^warte|^halt|^falsch|^non|^attends|^espera|^nao|^aspetta|^nee|^wacht|^czekaj|^нет|^стоп|^подожди|^hayir
    不对|不是|等等|等一下|错了|違う|いや|待って|아니|잠깐
"""
"""It turns the agent back."""

CHOICE = """
    ^use|^prefer|^keep|^leave|^nutze|^benutze|^verwende|^utilise*|^usa|^utiliza|^gebruik|^uzyj|^используй|请用|使って
"""
"""It picks a way of doing the task."""

NEGATIONS = """
    not|no|never|don't|dont|nor|without|avoid|stop|ever|nicht|nie|niemals|kein|keine|ne|pas|jamais|nunca|nao|non|mai
    niet|nooit|geen|nigdy|не|никогда|нельзя|jangan|asla|不|别|禁止
"""

_PLAIN = str.maketrans(
    "àáâãäåçèéêëìíîïñòóôõöùúûüýąćęłńśźżčďěřšůžğışё’", "aaaaaaceeeeiiiinooooouuuuyacelnszzcdersuzgisе'"
)
_CLAUSE_END = (
    r"[.,;:!?](?=\s|$)|[\n(—–。，、；：！？]| - |\b(?:please|pls|and|but|so|also|just|bitte|und|aber|por favor)\b(?= )"
)


def prepared(text: str) -> str:
    """Return a text as `found` takes it: plain words between single spaces, with `^` before each clause."""
    plain = text.lower().translate(_PLAIN)
    words = re.sub(r"[\s\"`*_/\\.,;:!?()\[\]{}<>@^¿¡«»“”-]+", " ", plain).replace("dont ", "don't ")
    openings = (" ".join(re.findall(r"[^\s\"`*¿¡-]+", clause)[:3]) for clause in re.split(_CLAUSE_END, plain))
    return f" {words} " + "".join(f"^{opening} " for opening in openings if opening).replace("^dont ", "^don't ")


def found(cues: str, text: str) -> bool:
    """Whether a `prepared` text holds one of the cues."""
    return any(pattern in text for pattern in _patterns(cues))


@cache
def _patterns(cues: str) -> list[str]:
    patterns = []
    for cue in filter(None, map(str.strip, cues.translate(_PLAIN).replace("\n", "|").split("|"))):
        if "\u0e00" <= cue[0] <= "\u0eff" or cue[0] >= "\u3040":  # Thai, kana, Han and Hangul
            patterns.append(cue)
        else:
            patterns.append(("" if cue[0] == "^" else " ") + (cue[:-1] if cue[-1] == "*" else f"{cue} "))
    return patterns
