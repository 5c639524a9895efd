# Runs when an IMAP client moves, copies or uploads a message, or changes its flags. The client waits for it,
# so it starts bogogate only for actions that may give a label.
require ["copy", "environment", "imap4flags", "imapsieve", "regex", "special-use", "variables",
         "vnd.dovecot.imapsieve", "vnd.dovecot.pipe"];

if environment :matches "imap.user" "*" { set "user" "${1}"; }
if environment :matches "imap.cause" "*" { set "cause" "${1}"; }
if environment :matches "imap.changedflags" "*" { set "changed" "${1}"; }
if environment :matches "imap.mailbox" "*" { set "to" "${1}"; }
set "from" "${to}";
if environment :matches "vnd.dovecot.mailbox-from" "?*" { set "from" "${0}"; }

if allof (string "${cause}" "FLAG", not hasflag "changed" ["$Junk", "$NotJunk", "Junk"]) { stop; }

# Recognise Junk and archive folders by name. Both lists are generated from src/mailbox/special-use.ts.
if string :comparator "i;ascii-casemap" :regex ["${to}", "${from}"] [
  # Junk
  "^(inbox[./])?(quarantine|bulk|spambox|spamverdacht|unerwünscht|indésirable|垃圾箱)$",
  "^(inbox[./])?(aspam|basura|brukalas|bulk mail|cajk|correo basura)$",
  "^(inbox[./])?(correo lixo|correo no deseado|correu brossa|corréu puxarra|courrier indésirable|dramhaíl)$",
  "^(inbox[./])?(dramhphost|gemors|gemorspos|gereksiz|indesiderata|indesirate)$",
  "^(inbox[./])?(indésirables|istenmeyen|istenmeyen e-posta|i̇stenmeyen|junk|junk e-mail)$",
  "^(inbox[./])?(junk email|junk mail|junk-e-mail|kéretlen|lastez|levélszemét)$",
  "^(inbox[./])?(lixo electrónico|lixo eletrónico|lixo eletrônico|mel remeh|mesaje nedorite|møsn)$",
  "^(inbox[./])?(mēstule|mēstules|nepoželjne|nesolicitate|net-winske|nevyžiadaná pošta)$",
  "^(inbox[./])?(nevyžádaná|nevyžádaná pošta|nevēlams|nezaželeno|neželena pošta|neželena sporočila)$",
  "^(inbox[./])?(neželjena pošta|niechciane|no deseado|nungiavischà|ongewenst|ongewenste e-mail)$",
  "^(inbox[./])?(posta indesiderata|posta indesirate|pourriel|pourriels|puxarra|roskaa)$",
  "^(inbox[./])?(roskaposti|roskapostit|ruslpóstur|rämps|rämpspost|sbam)$",
  "^(inbox[./])?(seq'|skräp|skräppost|sothach|spam|spamowanie)$",
  "^(inbox[./])?(spamujo|stroboù|szemét|søppelpost|thư rác|truilleis)$",
  "^(inbox[./])?(të pavlera|të pavlerë|uønsket|uønsket e-mail|uønsket e-post|uønsket post)$",
  "^(inbox[./])?(uønskt|wiadomości-śmieci|zabor-posta|zaborra|önemsiz|Önemsiz)$",
  "^(inbox[./])?(čapor|Čapor|šiukšlės|Šiukšlės|šlamštas|Šlamštas)$",
  "^(inbox[./])?(ανεπιθύμητα|Ανεπιθύμητα|ανεπιθύμητη αλληλογραφία|Ανεπιθύμητη αλληλογραφία|небажана пошта|Небажана пошта)$",
  "^(inbox[./])?(нежелана поща|Нежелана поща|нежелательная почта|Нежелательная почта|непажаданая пошта|Непажаданая пошта)$",
  "^(inbox[./])?(непожељна пошта|Непожељна пошта|непожељне|Непожељне|непожељно|Непожељно)$",
  "^(inbox[./])?(непосакувана пошта|Непосакувана пошта|спам|Спам|қалаусыз пошта|Қалаусыз пошта)$",
  "^(inbox[./])?(անպիտան|Անպիտան|թափոն|Թափոն|սպամ|Սպամ)$",
  "^(inbox[./])?(דואר זבל|זבל|الرسائل العشوائية|الرسائل غير المرغوب فيها|بنجل|بیکاره)$",
  "^(inbox[./])?(بێکه‌ڵک|جنک|جنک میل|سُخام|غير المرغوب|هرزنامه)$",
  "^(inbox[./])?(नको असलेले कचरा संदेश|स्पाम|स्पैम|আজেবাজে মেইল|எரிதம்|ആവശ്യമില്ലാത്തവ)$",
  "^(inbox[./])?(සුන්බුන්|กล่องจดหมายขยะ|ขยะ|สแปม|อีเมลขยะ|სპამი)$",
  "^(inbox[./])?(Სპამი|ჯართი|Ჯართი|እንዳቅንጠመንጢ|សំបុត្រមិនល្អ|ឥត​បាន​ការ)$",
  "^(inbox[./])?(垃圾|垃圾信件|垃圾邮件|垃圾郵件|垃圾電郵|迷惑メール)$",
  "^(inbox[./])?(스팸|스팸 편지함|정크|정크 메일)$"
] { set "junk_by_name" "${0}"; }
if string :comparator "i;ascii-casemap" :regex "${to}" [
  # Archive
  "^(inbox[./])?(ham|good|(not?|non)[ _-]?(spam|junk))([./]|$)",
  "^(inbox[./])?(an chartlann|archief|archieven|archif|archifau|archiv)([./]|$)",
  "^(inbox[./])?(archivados|archivar|archive|archives|archivi|archivio)([./]|$)",
  "^(inbox[./])?(archivo|archivos|archivovať|archivs|archivu|archiválás)([./]|$)",
  "^(inbox[./])?(archiwum|archiwy|archyvas|archyvuoti|archív|archívum)([./]|$)",
  "^(inbox[./])?(archívy|argief|argiven|argyf|arhiiv|arhiv)([./]|$)",
  "^(inbox[./])?(arhiva|arhive|arhivi|arhivă|arhīvi|arhīvs)([./]|$)",
  "^(inbox[./])?(arkib|arkisto|arkiv|arkiva|arkiver|arkivo)([./]|$)",
  "^(inbox[./])?(arkivoje|arquivamento|arquivo|arquivo morto|arquivos|arsip)([./]|$)",
  "^(inbox[./])?(artxibatu|artxiboa|artxiboak|arxiu|arxiv|arxivlar)([./]|$)",
  "^(inbox[./])?(arşiv|arşivler|aḥraz|cartlanna|diell|dielloù)([./]|$)",
  "^(inbox[./])?(erşîv|geymsla|goym í skjalasavni|iɣbaren|lưu trữ|skjalageymsla)([./]|$)",
  "^(inbox[./])?(taq yakb'äl|tasg-lannan|αρχειοθέτηση|Αρχειοθέτηση|αρχειοθήκη|Αρχειοθήκη)([./]|$)",
  "^(inbox[./])?(архив|Архив|архива|Архива|архиве|Архиве)([./]|$)",
  "^(inbox[./])?(архиви|Архиви|архивирай|Архивирай|архивтер|Архивтер)([./]|$)",
  "^(inbox[./])?(архивы|Архивы|архів|Архів|архіви|Архіви)([./]|$)",
  "^(inbox[./])?(архівы|Архівы|архіў|Архіў|мұрағат|Мұрағат)([./]|$)",
  "^(inbox[./])?(արխիվ|Արխիվ|արխիւներ|Արխիւներ|ארכיון|أرشفة)([./]|$)",
  "^(inbox[./])?(أرشيف|ئارخىپ|ئەرشیف|ارشیو|الأرشيف|بایگانی)([./]|$)",
  "^(inbox[./])?(जतन केलेला|संग्रह|ശേഖരം|සංරක්‍ෂණය|การเก็บถาวร|ที่เก็บถาวร)([./]|$)",
  "^(inbox[./])?(არქივები|Არქივები|არქივი|Არქივი|ប័ណ្ណសារ|ប័ណ្ណសារ​)([./]|$)",
  "^(inbox[./])?(アーカイブ|備存|存档|存檔|封存|归档)([./]|$)",
  "^(inbox[./])?(보관 편지함|보관함|저장 편지함)([./]|$)"
] { set "to_use" "ham"; }

# Deleting spam does not make it ham, and Trash may have any name. So only a move to the inbox or an archive means ham.
if string :matches "${to}" ["INBOX", "Archiv*", "INBOX?Archiv*"] { set "to_use" "ham"; }
if string "${junk_by_name}" "${to}" { set "to_use" "junk"; }
if string "${junk_by_name}" "${from}" { set "from_use" "junk"; }

# A special-use flag wins over a name.
if specialuse_exists "${to}" "\\Trash" { set "to_use" ""; }
elsif specialuse_exists "${to}" "\\Junk" { set "to_use" "junk"; }
elsif specialuse_exists "${to}" "\\Archive" { set "to_use" "ham"; }
if specialuse_exists "${from}" "\\Trash" { set "from_use" ""; }
elsif specialuse_exists "${from}" "\\Junk" { set "from_use" "junk"; }

# Junk is Thunderbird's keyword. Other clients leave it in place when they set $NotJunk, so $NotJunk wins.
if anyof (hasflag "$Junk", allof (hasflag "Junk", not hasflag "$NotJunk")) { set "keyword" "junk"; }

if string "${cause}" "FLAG" {
  if hasflag "changed" ["$Junk", "Junk"] {
    if string "${keyword}" "junk" { set "act" "spam"; }
    elsif hasflag ["$NotJunk", "NonJunk", "NotJunk"] { set "act" "ham"; }
    elsif not anyof (string "${to_use}" "junk", hasflag "\\Deleted") { set "act" "undo-spam"; }
  } elsif allof (hasflag "$NotJunk", not string "${keyword}" "junk") {
    # Thunderbird and Apple Mail put these on all mail that their own filters pass.
    if not hasflag ["NonJunk", "NotJunk"] { set "act" "ham"; }
  }
} elsif string "${to_use}" "junk" {
  set "act" "spam";
} elsif allof (string "${to_use}" "ham", not string "${keyword}" "junk") {
  if string "${from_use}" "junk" { set "act" "ham"; }
  elsif string "${cause}" "APPEND" {
    # An upload does not say where it came from. Assume Junk if its verdict was Spam or this user labelled it spam.
    if header :matches "X-Bogosity" "Spam,*" { set "act" "ham"; }
    else { set "act" "ham-if-spam"; }
  }
}

if not string "${act}" "" { pipe :copy "bogogate-learn" ["${act}", "${user}"]; }
