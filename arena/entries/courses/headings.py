"""What the headings of a roster or an export mean."""

import re
import unicodedata
from collections.abc import Sequence

Columns = dict[str, int]  # places by role

# Without case, accents, spaces or punctuation. Within a role, the earlier is preferred.
_HEADINGS = {
    "name": "fullname name student studentname realname names students nom nombre nome naam"
    " vollstandigername nomcomplet nombrecompleto nomecompleto volledigenaam sortablename author"
    " полноеимя фио 全名 姓名 氏名",
    "first": "firstname givenname forename first vorname prenom voornaam имя 名",
    "last": "lastname surname familyname last nachname nomdefamille apellidos apellido cognome achternaam"
    " sobrenome apelido фамилия 姓",
    "alias": "alias publicname pseudonym nickname botname handle",
    "id": "id studentid idnumber studentnumber studentno userid studentidnumber matrikelnummer idnummer"
    " numerodidentification numerodeid orgdefinedid sid",
    "sis": "sisuserid sisid",
    "login": "sisloginid loginid username login benutzername anmeldename gebruikersnaam nomdutilisateur"
    " nombredeusuario",
    "email": "email emailaddress emailadresse adressedecourriel direcciondecorreo mail",
    "github": "githubusername github",
    "identifier": "identifier rosteridentifier identifiant identificador",
    "canvas": "canvasuserid canvasid",
    "brightspace": "brightspaceid",
    "anonymous": "anonymousid",
    "role": "role roles rolle rollen rol ruolo",
    "lateness": "lateness",
}


def plain(heading: str) -> str:
    """Drop case, accents, spaces, punctuation and a remark in brackets, but not Canvas's `(501)`."""
    heading = re.sub(r"\s\((?!\d+\))[^()]*\)\W*$", "", unicodedata.normalize("NFKD", heading[:80]))
    return re.sub(r"[\W_]", "", heading.casefold())


def place_of(headings: Sequence[str], wanted: str) -> int | None:
    """Find the first of the `wanted` words among headings that are already plain."""
    return next((headings.index(word) for word in wanted.split() if word in headings), None)


def columns_of(row: Sequence[str]) -> Columns:
    headings = list(map(plain, row))
    columns = {role: at for role, words in _HEADINGS.items() if (at := place_of(headings, words)) is not None}
    if "id" in columns and "canvas" in columns and headings[columns["id"]] == "userid":
        columns["sis"] = columns.pop("id")  # Canvas's list of groups
    elif "id" in columns and "sis" in columns and "canvas" not in columns:
        columns["canvas"] = columns.pop("id")  # its gradebook
    if "login" in columns and "github" not in columns and {"githubid", "submissiontag"} & set(headings):
        columns["github"] = columns.pop("login")  # Classroom 50's roster, or its scores
    if "submissiontag" in headings and "late" in headings:
        columns["lateness"] = headings.index("late")
    return columns
