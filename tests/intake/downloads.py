"""One sample class as each LMS would give it, with that LMS's gradebook.

Zoë Ångström hands in twice, Ben Sample is late, Cy Sample is on time and Di Absent is missing.
"""

from tests.intake.handins import notebook

OLD, NEW, BEN, CY = (notebook(source) for source in ("1 / 0", "zoe = 2", "ben = 1", "cy = 1"))
RECEIPT = "Name: {} ({})\r\nAssignment: HW_1\r\n\r\nFiles:\r\n"

DOWNLOADS = {
    "canvas": {
        "ångströmzoë_101_9001_hw.ipynb": OLD,
        "ångströmzoë_101_9007_hw-1.ipynb": NEW,
        "ångströmzoë_101_9008_helper-1.py": "",
        "sampleben_LATE_102_9002_my_hw_2.ipynb": BEN,
        "samplecy_103_9003_hw.ipynb": CY,
    },
    "moodle": {  # Moodle keeps only the latest attempt
        "Zoë Ångström_101_assignsubmission_file/hw.ipynb": NEW,
        "Zoë Ångström_101_assignsubmission_file/helper.py": "",
        "Zoë Ångström_101_assignsubmission_onlinetext/onlinetext.html": "",
        "Ben Sample_102_assignsubmission_file_/hw.ipynb": BEN,
        "Cy Sample_103_assignsubmission_file_hw.ipynb": CY,
    },
    "blackboard": {
        "HW_1_z_ang_attempt_2027-02-27-09-00-00_hw.ipynb": OLD,
        "HW_1_z_ang_attempt_2027-02-27-09-00-00_helper.py": "",
        "HW_1_z_ang_attempt_2027-03-01-23-41-07.txt": RECEIPT.format("Zoë Ångström", "z_ang"),
        "HW_1_z_ang_attempt_2027-03-01-23-41-07_hw.ipynb": NEW,
        "HW_1_ben_attempt_2027-03-02-08-00-00_hw.ipynb": BEN,
        "HW_1_cy_attempt_2027-03-01-08-00-00_hw.ipynb": CY,
    },
    "brightspace": {
        "index.html": "",
        "101-77 - Zoë Ångström - Mar 1, 2027 1205 AM/hw.ipynb": OLD,
        "101-77 - Zoë Ångström - Mar 1, 2027 1205 AM/helper.py": "",
        "101-77 - Zoë Ångström - Mar 1, 2027 105 PM/hw.ipynb": NEW,
        "102-77 - Ben Sample - Mar 2, 2027 800 AM/hw.ipynb": BEN,
        "103-77 - Cy Sample - Feb 28, 2027 1141 PM - hw.ipynb": CY,
    },
}

ROSTERS = {
    "canvas": """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1 (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Ångström, Zoë",101,s1,z_ang,A,4.00,,80
"Sample, Ben",102,s2,ben,A,3.00,,60
"Sample, Cy",103,s3,cy,A,,,
"Absent, Di",104,s4,di,A,,,
"Student, Test",999,,0a1b,A,,,
""",
    "moodle": """\
\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 101,Zoë Ångström,z@example.org,Submitted for grading,,20.00,Yes,-,-,
Participant 102,Ben Sample,b@example.org,Submitted for grading - 8 hours late,,20.00,Yes,-,-,
Participant 103,Cy Sample,c@example.org,Submitted for grading,,20.00,Yes,-,-,
Participant 104,Di Absent,d@example.org,No submission,,20.00,Yes,-,-,
""",
    "blackboard": """\
Last Name,First Name,Username,Student ID,Last Access,Availability,\
Total [Total Pts: up to 25 Score] |6,Homework 1 [Total Pts: 20 Score] |8
Ångström,Zoë,z_ang,s1,,Yes,4,Needs Grading
Sample,Ben,ben,s2,,Yes,3,Needs Grading
Sample,Cy,cy,s3,,Yes,,Needs Grading
Absent,Di,di,s4,,Yes,,
""",
    "brightspace": """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
Homework 1 Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator
#s1,#z_ang,Ångström,Zoë,4,,#
#s2,#ben,Sample,Ben,3,,#
#s3,#cy,Sample,Cy,,,#
#s4,#di,Absent,Di,,,#
""",
}

IDS = {
    "canvas": ("ångströmzoë", "sampleben", "samplecy", "absentdi"),
    "moodle": ("Zoë Ångström", "Ben Sample", "Cy Sample", "Di Absent"),
    "blackboard": ("z_ang", "ben", "cy", "di"),
    "brightspace": ("Zoë Ångström", "Ben Sample", "Cy Sample", "Di Absent"),
}

GROUPS = {
    "Team Red_7_assignsubmission_file/hw.ipynb": BEN,
    "Team Blue_20_assignsubmission_file/hw.ipynb": OLD,
}
GROUP_WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 5,Sample One,Submitted for grading,Team Red,,10.00,-,- see me
Participant 6,Sample Two,Submitted for grading,Team Red,,10.00,-,
Participant 7,Sample Three,Submitted for grading,Team Blue,,10.00,-,=well done
Participant 8,Sample Four,No submission,Team Green,3.00,10.00,-,
"""
