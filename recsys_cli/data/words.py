"""The one word cleaning, for queries, tags and descriptions: strip tags, split, drop stop words, stem."""

import html
import re
import unicodedata
from functools import lru_cache

STOP_WORDS = frozenset(
    """a about after again against all also am an and any are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers him his how i if in into is
    it its me more most my no nor not of on or other our ours she should so some such than that the their theirs them
    then there these they this those through to too until very was we were what when where which while who whom why
    will with would you your yours""".split()  # noqa: SIM905
)
_MARKUP = re.compile(r"</?[a-zA-Z!][^<>]*>")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*(?:\+\+|#)?")  # the tail keeps C, C++ and C# apart


@lru_cache(maxsize=2**20)
def stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return EnglishStemmer().stemWord(word)  # a stemmer holds state, so threads cannot share one


def untagged(text: str) -> str:
    return unicodedata.normalize("NFKC", html.unescape(_MARKUP.sub(" ", text))).casefold().replace("\u2019", "'")


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(untagged(text)) if word not in STOP_WORDS]


def clean(text: str) -> str:
    """The stems of `text`, joined by spaces."""
    return " ".join(map(stem, words(text)))


def term_key(term: str) -> str:
    """What two spellings of a term share. A tag that is all stop words, such as 'A', stands for itself."""
    return clean(term) or term.casefold()
